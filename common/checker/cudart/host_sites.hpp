// Where in host code a call to the runtime came from. Noting a place costs a few microseconds;
// only a report pays for turning it into a file and line.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "findings/finding.hpp"
#include "findings/ids.hpp"

namespace synclab::checker {

// The program is its executable, and each shared library that holds an address given here.
void add_to_program(const void* address);
bool is_in_program(std::uintptr_t code);

// Of the calling thread; 0 if it is not known.
std::uintptr_t stack_top();

class HostSites {
 public:
  // The schedules of a check share what addr2line said in `scratch`, if that is not empty.
  HostSites(const std::vector<std::string>& library_folders, std::string scratch);

  HostSite here();
  // The same from a frame of the runtime that instrumented code has called. It follows frame
  // pointers, which is many times faster.
  HostSite above(const void* frame);
  // The innermost line of the program's own code, or an empty Location if addr2line finds none.
  Location locate(HostSite site);
  // That line and those of its callers, outwards.
  const std::vector<StackFrame>& calls_to(HostSite site);

 private:
  using Stack = std::vector<std::uintptr_t>;  // addresses in the program, innermost first

  HostSite site_of(const Stack& stack);
  [[nodiscard]] bool is_own_source(const std::string& file) const;
  [[nodiscard]] std::vector<StackFrame> resolve(const Stack& stack) const;

  std::vector<std::string> library_folders_;
  std::string scratch_;
  std::unordered_map<std::size_t, HostSite> walked_;  // by the hash of the stack
  std::map<Stack, HostSite> sites_;
  std::vector<const Stack*> stacks_;
  std::map<HostSite, std::vector<StackFrame>> located_;
};

}  // namespace synclab::checker
