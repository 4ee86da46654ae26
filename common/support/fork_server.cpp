// An order is the bytes of the run's ProcessLimits, and then a line NAME=value for each variable
// that has changed, ended by a zero.
#include "support/fork_server.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "support/supervisor.hpp"

namespace synclab {
namespace {

constexpr const char* server_variable = "SYNCLAB_FORK_SERVER";

// Never freed, since putenv keeps pointers into it.
std::array<char, 65536> last_order;

void set_variables(std::size_t order_size) {
  for (std::size_t at = sizeof(ProcessLimits); at < order_size;
       at += std::strlen(&last_order[at]) + 1)
    putenv(&last_order[at]);
}

// Returns in a copy.
void take_orders() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  sigset_t child_ended;
  sigset_t before;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  sigprocmask(SIG_BLOCK, &child_ended, &before);

  for (ssize_t size = 0;
       (size = read(channel_descriptor, last_order.data(), last_order.size())) > 0;) {
    const pid_t copy = fork();
    if (copy == 0) {
      become_supervised();
      sigprocmask(SIG_SETMASK, &before, nullptr);
      return set_variables(static_cast<std::size_t>(size));
    }
    ProcessLimits limits;
    std::memcpy(&limits, last_order.data(), sizeof limits);
    const SupervisorReport report =
        copy < 0 ? SupervisorReport{.start_error = errno} : watch_over(copy, limits);
    if (write(channel_descriptor, &report, sizeof report) < 0) break;
  }
  _exit(0);
}

}  // namespace

ProcessResult ForkServer::run(Invocation invocation, const std::function<bool()>& cancel) {
  // A program that nobody trusts must not report on itself.
  if (invocation.confined || invocation.limits.tasks != 0) return run_process(invocation, cancel);

  invocation.environment[server_variable] = "1";
  if (!is_running()) {
    server_.emplace(invocation, true);
    environment_ = invocation.environment;
  }
  std::string order(reinterpret_cast<const char*>(&invocation.limits), sizeof invocation.limits);
  for (const auto& [name, value] : invocation.environment) {
    if (value != environment_[name]) order.append(name).append("=").append(value).push_back('\0');
  }
  server_->send(order);
  ProcessResult result = server_->wait(invocation, cancel);
  if (!is_running()) server_.reset();
  return result;
}

void serve_forks(bool (*prepare)()) {
  if (std::getenv(server_variable) == nullptr) return;
  unsetenv(server_variable);
  if (prepare()) take_orders();
  close(channel_descriptor);
}

}  // namespace synclab
