#include "support/child_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

#include "support/error.hpp"
#include "support/interrupt.hpp"
#include "support/supervisor.hpp"
#include "support/text.hpp"

namespace synclab {
namespace {

constexpr int poll_milliseconds = 20;

[[noreturn]] void fail_to_start(const std::string& program, int code) {
  throw Error(fmt::format("cannot start {}: {}", program, std::generic_category().message(code)),
              exit_no_answer);
}

std::vector<std::string> merged_environment(const Invocation& invocation) {
  std::vector<std::string> entries;
  for (char** entry = environ; !invocation.confined && *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    if (!invocation.environment.contains(name)) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : invocation.environment) {
    entries.push_back(fmt::format("{}={}", name, value));
  }
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// An empty file costs a block too, and a folder that cannot be searched may hold anything.
bool holds_more_than(const std::vector<std::filesystem::path>& folders, std::size_t max_bytes) {
  std::size_t bytes = 0;
  for (const std::filesystem::path& folder : folders) {
    std::error_code error;
    for (std::filesystem::recursive_directory_iterator entry(folder, error), end;
         !error && entry != end; entry.increment(error)) {
      struct stat status{};
      if (lstat(entry->path().c_str(), &status) == 0) bytes += 4096 + status.st_blocks * 512;
      if (bytes > max_bytes) return true;
    }
    if (error && error != std::errc::no_such_file_or_directory) return true;
  }
  return false;
}

}  // namespace

ChildProcess::ChildProcess(const Invocation& invocation, bool has_channel) {
  throw_if_interrupted();
  std::vector<std::string> arguments = invocation.arguments;
  const std::filesystem::path program = find_program(arguments.at(0));
  if (program.empty()) fail_to_start(arguments[0], errno);
  std::vector<std::string> variables = merged_environment(invocation);

  for (Pipe& pipe : pipes_) {
    if (&pipe == &channel_ && !has_channel) continue;
    std::array<int, 2> ends{};
    const int status = &pipe == &channel_
                           ? socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data())
                           : pipe2(ends.data(), O_CLOEXEC);
    if (status != 0) fail_to_start(arguments[0], errno);
    pipe.reader.reset(ends[0]);
    pipe.writer.reset(ends[1]);
  }
  supervisor_ = start_supervisor({program.c_str(), pointers_to(arguments).data(),
                                  pointers_to(variables).data(), invocation.folder.c_str(),
                                  invocation.limits, output_.writer.get(),
                                  (invocation.separate_errors ? errors_ : output_).writer.get(),
                                  last_report_.writer.get(), channel_.writer.get()});
  if (supervisor_ < 0) fail_to_start(program, errno);
  for (Pipe& pipe : pipes_) pipe.writer.reset();
}

ChildProcess::~ChildProcess() {
  kill(supervisor_, SIGTERM);
  kill(supervisor_, SIGCONT);
  waitpid(supervisor_, nullptr, 0);
}

// If it has died, its supervisor's report says so.
void ChildProcess::send(const std::string& order) const {
  ::send(channel_.reader.get(), order.data(), order.size(), MSG_NOSIGNAL);
}

void ChildProcess::Pipe::read_some() {
  std::array<char, 65536> buffer;
  const ssize_t count = read(reader.get(), buffer.data(), buffer.size());
  if (count > 0) text.append(buffer.data(), static_cast<std::size_t>(count));
  if (count == 0 || (count < 0 && errno != EINTR)) reader.reset();
}

// Returns false if all were silent.
bool ChildProcess::read_pipes(int milliseconds) {
  std::array<pollfd, 4> watched{};
  for (std::size_t i = 0; i < pipes_.size(); ++i) watched[i] = {pipes_[i].reader.get(), POLLIN, 0};
  const int ready = poll(watched.data(), watched.size(), milliseconds);
  for (std::size_t i = 0; i < pipes_.size(); ++i) {
    if (watched[i].revents != 0) pipes_[i].read_some();
  }
  return ready != 0;
}

// Reads all that comes before a report, or returns the reason to stop early.
std::optional<Ending> ChildProcess::collect(const Invocation& invocation,
                                            const std::function<bool()>& cancel) {
  const ProcessLimits& limits = invocation.limits;
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::duration<double>(limits.seconds);
  while (output_.reader || errors_.reader || last_report_.reader) {
    const bool has_report = !channel_.text.empty();
    if (!read_pipes(has_report ? 0 : poll_milliseconds) && has_report) break;
    throw_if_interrupted();
    if (output_.text.size() + errors_.text.size() > limits.output_bytes)
      return Ending::too_much_output;
    if (std::chrono::steady_clock::now() > deadline) return Ending::out_of_time;
    if (limits.written_bytes != 0 && holds_more_than(invocation.writes, limits.written_bytes))
      return Ending::too_much_written;
    if (cancel && cancel()) return Ending::cancelled;
  }
  return std::nullopt;
}

ProcessResult ChildProcess::wait(const Invocation& invocation,
                                 const std::function<bool()>& cancel) {
  is_serving_ = false;
  const std::optional<Ending> stopped = collect(invocation, cancel);
  ProcessResult result{stopped.value_or(Ending::signalled), SIGKILL,
                       std::exchange(output_.text, {}), std::exchange(errors_.text, {})};
  const std::string bytes = std::exchange(channel_.text, {}) + last_report_.text;
  SupervisorReport report;
  if (stopped || bytes.size() < sizeof report) return result;
  std::memcpy(&report, bytes.data(), sizeof report);
  if (report.start_error != 0) fail_to_start(invocation.arguments[0], report.start_error);
  is_serving_ = static_cast<bool>(last_report_.reader);

  const bool exited = WIFEXITED(report.wait_status);
  result.ending = exited ? Ending::exited : Ending::signalled;
  result.status = exited ? WEXITSTATUS(report.wait_status) : WTERMSIG(report.wait_status);
  if (invocation.confined && exited && result.status > 128 && result.status < 128 + NSIG) {
    result.ending = Ending::signalled;
    result.status -= 128;
  }
  if (invocation.confined && result.status == 1 && result.output.starts_with("bwrap: "))
    throw Error("the sandbox failed: " + split(result.output).at(0), exit_no_answer);
  if (report.stopped_for != Ending::exited) result.ending = report.stopped_for;
  result.peak_memory_bytes = report.peak_memory_bytes;
  return result;
}

}  // namespace synclab
