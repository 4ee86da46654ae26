// Everything that a check can find. report/rule_table.cpp has the words for each rule.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace synclab {

// In order of precedence.
enum class Verdict : std::uint8_t {
  compile_error,
  unsupported,
  fault,
  launch_error,
  race,
  deadlock,
  wrong_result,
  undecided,
  ok,
};

// "ok", "launch-error" and so on.
std::string_view verdict_word(Verdict verdict);
// Verdict::fault for a word that is none.
Verdict verdict_from_word(std::string_view word);

// Rules that differ only in their diagnosis share a name, by which users know them.
enum class Rule : std::uint8_t {
  // compile-error
  nvcc,
  lab_not_named,
  nvcc_for_gpu,
  unreadable,

  // unsupported
  missing_function,
  unmodelled_call,
  bad_ptx,
  unmodelled_instruction,
  no_resource_usage,

  // fault
  past_buffer,
  null_pointer,
  outside_allocations,
  outside_shared,
  outside_cluster,
  outside_local,
  outside_parameters,
  misaligned,
  use_after_free,
  host_use_after_free,
  bad_free,
  copy_after_free,
  device_copy_after_free,
  peer_not_enabled,
  uninitialized_branch,
  uninitialized_address,
  block_exited,
  block_not_started,
  trap,
  trap_in_grid_sync,
  assertion,
  host_assertion,
  call_of_nothing,
  call_of_other_type,
  launch_of_nothing,
  unknown_conditional,
  stack_overflow,
  warp_mask,
  cluster_barrier,
  host_crash,
  host_segfault,

  // launch-error
  bad_grid,
  bad_block,
  past_launch_bounds,
  other_block_required,
  other_cluster_required,
  cluster_required,
  bad_cluster,
  indivisible_grid,
  too_much_shared,
  block_too_large,
  cooperative_too_large,
  cooperative_with_children,
  too_many_children,
  bad_device_flags,

  // race
  missing_release,
  missing_release_in_block,
  missing_acquire,
  narrow_scope,
  narrow_system_scope,
  stream_order,
  peer_order,
  written_after_launch,
  child_not_awaited,
  prerequisite_not_awaited,
  host_not_ordered,
  pageable_not_awaited,
  copy_in_flight,
  missing_proxy_fence,
  overwrite_without_proxy_fence,
  read_only_load,
  read_only_load_overlaps,
  unordered_blocks,
  unordered_threads,
  missing_barrier,
  half_atomic,
  same_value,
  volatile_data,
  volatile_unordered,
  volatile_flag_on_host,
  divergent_barrier,

  // deadlock
  not_resident,
  unpromised_progress,
  host_poll,
  host_poll_unproved,
  never_signalled,
  livelock,
  hangs_with_room,
  host_never_signalled,
  hangs_behind_free,

  // wrong-result
  volatile_data_in_lab,
  stale_read,
  lost_write,
  left_over,
  exit_status,
  unverified,
  failed_trial,
  lab_rule,

  // undecided
  launch_limit,
  step_limit,
  thread_limit,
  memory_limit,
  device_too_small,
  host_threads,
  host_not_watched,
  search_limit,
  search_too_long,
  search_unproved_wait,
  search_cycle,
  search_host,
  search_registers,
  search_sizes,
  search_cluster,
  search_launch_order,
  search_heap,
  search_copies,
  search_history,
  search_unrepeatable,
  time_limit,
  time_limit_in_kernel,
  time_limit_with_work_queued,
  output_limit,
  host_memory_limit,
  killed_for_memory,
  out_of_host_memory,
  checker_out_of_memory,
  process_limit,
  too_many_files,
  file_too_large,
  source_limit,
  compiler_limit,
  no_result,
  no_gpu,
  unknown_measure,
  internal_error,
};

inline constexpr std::size_t rule_count = static_cast<std::size_t>(Rule::internal_error) + 1;

// Whether a table has one row for each rule, in order.
template <class Table>
constexpr bool follows_the_enum(const Table& table) {
  for (std::size_t index = 0; index < rule_count; ++index) {
    if (static_cast<std::size_t>(table[index].rule) != index) return false;
  }
  return true;
}

std::string_view name_of(Rule rule);
Verdict verdict_of(Rule rule);

}  // namespace synclab
