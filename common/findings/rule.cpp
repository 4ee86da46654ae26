#include "findings/rule.hpp"

#include <array>

namespace synclab {
namespace {

constexpr std::array<std::string_view, 9> verdict_words{"compile-error", "unsupported", "fault",
                                                        "launch-error",  "race",        "deadlock",
                                                        "wrong-result",  "undecided",   "ok"};
static_assert(verdict_words.size() == static_cast<std::size_t>(Verdict::ok) + 1);

struct RuleEntry {
  Rule rule;
  std::string_view name;
  Verdict verdict;
};

constexpr std::array<RuleEntry, rule_count> rules{{
    {Rule::nvcc, "nvcc", Verdict::compile_error},
    {Rule::lab_not_named, "nvcc", Verdict::compile_error},
    {Rule::nvcc_for_gpu, "nvcc", Verdict::compile_error},
    {Rule::unreadable, "unreadable", Verdict::compile_error},
    {Rule::missing_function, "api", Verdict::unsupported},
    {Rule::unmodelled_call, "api", Verdict::unsupported},
    {Rule::bad_ptx, "ptx", Verdict::unsupported},
    {Rule::unmodelled_instruction, "device-code", Verdict::unsupported},
    {Rule::no_resource_usage, "resource-usage", Verdict::unsupported},
    {Rule::past_buffer, "out-of-bounds", Verdict::fault},
    {Rule::null_pointer, "out-of-bounds", Verdict::fault},
    {Rule::outside_allocations, "out-of-bounds", Verdict::fault},
    {Rule::outside_shared, "out-of-bounds", Verdict::fault},
    {Rule::outside_cluster, "out-of-bounds", Verdict::fault},
    {Rule::outside_local, "out-of-bounds", Verdict::fault},
    {Rule::outside_parameters, "out-of-bounds", Verdict::fault},
    {Rule::misaligned, "misaligned", Verdict::fault},
    {Rule::use_after_free, "freed", Verdict::fault},
    {Rule::host_use_after_free, "freed", Verdict::fault},
    {Rule::bad_free, "freed", Verdict::fault},
    {Rule::copy_after_free, "freed", Verdict::fault},
    {Rule::device_copy_after_free, "freed", Verdict::fault},
    {Rule::peer_not_enabled, "peer-access", Verdict::fault},
    {Rule::uninitialized_branch, "uninitialized", Verdict::fault},
    {Rule::uninitialized_address, "uninitialized", Verdict::fault},
    {Rule::block_exited, "block-exited", Verdict::fault},
    {Rule::block_not_started, "block-not-started", Verdict::fault},
    {Rule::trap, "trap", Verdict::fault},
    {Rule::trap_in_grid_sync, "trap", Verdict::fault},
    {Rule::assertion, "assertion", Verdict::fault},
    {Rule::host_assertion, "assertion", Verdict::fault},
    {Rule::call_of_nothing, "bad-call", Verdict::fault},
    {Rule::call_of_other_type, "bad-call", Verdict::fault},
    {Rule::launch_of_nothing, "bad-call", Verdict::fault},
    {Rule::unknown_conditional, "bad-call", Verdict::fault},
    {Rule::stack_overflow, "stack-overflow", Verdict::fault},
    {Rule::warp_mask, "warp-mask", Verdict::fault},
    {Rule::cluster_barrier, "cluster-barrier", Verdict::fault},
    {Rule::host_crash, "host-crash", Verdict::fault},
    {Rule::host_segfault, "host-crash", Verdict::fault},
    {Rule::bad_grid, "refused-launch", Verdict::launch_error},
    {Rule::bad_block, "refused-launch", Verdict::launch_error},
    {Rule::past_launch_bounds, "refused-launch", Verdict::launch_error},
    {Rule::other_block_required, "refused-launch", Verdict::launch_error},
    {Rule::other_cluster_required, "refused-launch", Verdict::launch_error},
    {Rule::cluster_required, "refused-launch", Verdict::launch_error},
    {Rule::bad_cluster, "refused-launch", Verdict::launch_error},
    {Rule::indivisible_grid, "refused-launch", Verdict::launch_error},
    {Rule::too_much_shared, "refused-launch", Verdict::launch_error},
    {Rule::block_too_large, "refused-launch", Verdict::launch_error},
    {Rule::cooperative_too_large, "refused-launch", Verdict::launch_error},
    {Rule::cooperative_with_children, "refused-launch", Verdict::launch_error},
    {Rule::too_many_children, "refused-launch", Verdict::launch_error},
    {Rule::bad_device_flags, "refused-launch", Verdict::launch_error},
    {Rule::missing_release, "missing-release", Verdict::race},
    {Rule::missing_release_in_block, "missing-release", Verdict::race},
    {Rule::missing_acquire, "missing-acquire", Verdict::race},
    {Rule::narrow_scope, "narrow-scope", Verdict::race},
    {Rule::narrow_system_scope, "narrow-scope", Verdict::race},
    {Rule::stream_order, "stream-order", Verdict::race},
    {Rule::peer_order, "stream-order", Verdict::race},
    {Rule::written_after_launch, "stream-order", Verdict::race},
    {Rule::child_not_awaited, "stream-order", Verdict::race},
    {Rule::prerequisite_not_awaited, "stream-order", Verdict::race},
    {Rule::host_not_ordered, "host-order", Verdict::race},
    {Rule::pageable_not_awaited, "host-order", Verdict::race},
    {Rule::copy_in_flight, "async-copy", Verdict::race},
    {Rule::missing_proxy_fence, "proxy-fence", Verdict::race},
    {Rule::overwrite_without_proxy_fence, "proxy-fence", Verdict::race},
    {Rule::read_only_load, "read-only-load", Verdict::race},
    {Rule::read_only_load_overlaps, "read-only-load", Verdict::race},
    {Rule::unordered_blocks, "unordered", Verdict::race},
    {Rule::unordered_threads, "unordered", Verdict::race},
    {Rule::missing_barrier, "unordered", Verdict::race},
    {Rule::half_atomic, "unordered", Verdict::race},
    {Rule::same_value, "same-value", Verdict::race},
    {Rule::volatile_data, "volatile-data", Verdict::race},
    {Rule::volatile_unordered, "volatile-data", Verdict::race},
    {Rule::volatile_flag_on_host, "volatile-data", Verdict::race},
    {Rule::divergent_barrier, "divergent-barrier", Verdict::race},
    {Rule::not_resident, "not-resident", Verdict::deadlock},
    {Rule::unpromised_progress, "unpromised-progress", Verdict::deadlock},
    {Rule::host_poll, "host-poll", Verdict::deadlock},
    {Rule::host_poll_unproved, "host-poll", Verdict::deadlock},
    {Rule::never_signalled, "never-signalled", Verdict::deadlock},
    {Rule::livelock, "never-signalled", Verdict::deadlock},
    {Rule::hangs_with_room, "never-signalled", Verdict::deadlock},
    {Rule::host_never_signalled, "never-signalled", Verdict::deadlock},
    {Rule::hangs_behind_free, "never-signalled", Verdict::deadlock},
    {Rule::volatile_data_in_lab, "volatile-data", Verdict::wrong_result},
    {Rule::stale_read, "stale-read", Verdict::wrong_result},
    {Rule::lost_write, "lost-write", Verdict::wrong_result},
    {Rule::left_over, "left-over", Verdict::wrong_result},
    {Rule::exit_status, "exit-status", Verdict::wrong_result},
    {Rule::unverified, "unverified", Verdict::wrong_result},
    {Rule::failed_trial, "failed-trial", Verdict::wrong_result},
    {Rule::lab_rule, "lab-rule", Verdict::wrong_result},
    {Rule::launch_limit, "launch-limit", Verdict::undecided},
    {Rule::step_limit, "step-limit", Verdict::undecided},
    {Rule::thread_limit, "thread-limit", Verdict::undecided},
    {Rule::memory_limit, "memory-limit", Verdict::undecided},
    {Rule::device_too_small, "device-too-small", Verdict::undecided},
    {Rule::host_threads, "host-threads", Verdict::undecided},
    {Rule::host_not_watched, "host-not-watched", Verdict::undecided},
    {Rule::search_limit, "search-limit", Verdict::undecided},
    {Rule::search_too_long, "search-incomplete", Verdict::undecided},
    {Rule::search_unproved_wait, "search-incomplete", Verdict::undecided},
    {Rule::search_cycle, "search-incomplete", Verdict::undecided},
    {Rule::search_host, "search-incomplete", Verdict::undecided},
    {Rule::search_registers, "search-incomplete", Verdict::undecided},
    {Rule::search_sizes, "search-incomplete", Verdict::undecided},
    {Rule::search_cluster, "search-incomplete", Verdict::undecided},
    {Rule::search_launch_order, "search-incomplete", Verdict::undecided},
    {Rule::search_heap, "search-incomplete", Verdict::undecided},
    {Rule::search_copies, "search-incomplete", Verdict::undecided},
    {Rule::search_history, "search-incomplete", Verdict::undecided},
    {Rule::search_unrepeatable, "search-incomplete", Verdict::undecided},
    {Rule::time_limit, "time-limit", Verdict::undecided},
    {Rule::time_limit_in_kernel, "time-limit", Verdict::undecided},
    {Rule::time_limit_with_work_queued, "time-limit", Verdict::undecided},
    {Rule::output_limit, "output-limit", Verdict::undecided},
    {Rule::host_memory_limit, "host-memory-limit", Verdict::undecided},
    {Rule::killed_for_memory, "host-memory-limit", Verdict::undecided},
    {Rule::out_of_host_memory, "host-memory-limit", Verdict::undecided},
    {Rule::checker_out_of_memory, "host-memory", Verdict::undecided},
    {Rule::process_limit, "process-limit", Verdict::undecided},
    {Rule::too_many_files, "file-limit", Verdict::undecided},
    {Rule::file_too_large, "file-limit", Verdict::undecided},
    {Rule::source_limit, "source-limit", Verdict::undecided},
    {Rule::compiler_limit, "compiler-limit", Verdict::undecided},
    {Rule::no_result, "no-result", Verdict::undecided},
    {Rule::no_gpu, "no-gpu", Verdict::undecided},
    {Rule::unknown_measure, "unknown-measure", Verdict::undecided},
    {Rule::internal_error, "internal-error", Verdict::undecided},
}};
static_assert(follows_the_enum(rules));

}  // namespace

std::string_view verdict_word(Verdict verdict) {
  return verdict_words.at(static_cast<std::size_t>(verdict));
}

Verdict verdict_from_word(std::string_view word) {
  for (std::size_t index = 0; index < verdict_words.size(); ++index) {
    if (verdict_words[index] == word) return static_cast<Verdict>(index);
  }
  return Verdict::fault;
}

std::string_view name_of(Rule rule) { return rules.at(static_cast<std::size_t>(rule)).name; }
Verdict verdict_of(Rule rule) { return rules.at(static_cast<std::size_t>(rule)).verdict; }

}  // namespace synclab
