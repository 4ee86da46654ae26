#include "checker/cudart/host_sites.hpp"

#include <execinfo.h>
#include <fmt/core.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <span>
#include <sstream>
#include <string_view>
#include <utility>

#include "checker/cudart/shared_answer.hpp"
#include "checker/ptx/names.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace synclab::checker {
namespace {

// Enough to get out of an unoptimized Thrust algorithm.
constexpr int max_frames = 64;

// On x86-64 and arm64 alike, a frame pointer points at one of these.
struct FrameRecord {
  const FrameRecord* caller;
  std::uintptr_t return_address;
};

std::string normal(const std::filesystem::path& path) { return path.lexically_normal().string(); }

std::string without_links(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(path, ignored).string();
}

struct LoadedObject {
  std::string file;         // empty for the executable
  std::uintptr_t bias = 0;  // from the addresses in that file
  std::uintptr_t begin = UINTPTR_MAX;
  std::uintptr_t end = 0;

  [[nodiscard]] bool holds(std::uintptr_t address) const {
    return begin <= address && address < end;
  }
};

// The executable comes first.
std::vector<LoadedObject> loaded_objects() {
  std::vector<LoadedObject> objects;
  const auto add = [](dl_phdr_info* info, std::size_t /*size*/, void* list) {
    LoadedObject object{info->dlpi_name, info->dlpi_addr};
    for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD) continue;
      object.begin = std::min<std::uintptr_t>(object.begin, object.bias + segment.p_vaddr);
      object.end = object.bias + segment.p_vaddr + segment.p_memsz;
    }
    static_cast<std::vector<LoadedObject>*>(list)->push_back(object);
    return 0;
  };
  dl_iterate_phdr(add, &objects);
  return objects;
}

// It is never destroyed, since the program's own destructors still call the runtime.
std::vector<LoadedObject>& program_objects() {
  static auto* objects = new std::vector{loaded_objects().front()};
  return *objects;
}

const LoadedObject* object_at(std::uintptr_t address) {
  for (const LoadedObject& object : program_objects()) {
    if (object.holds(address)) return &object;
  }
  return nullptr;
}

// What addr2line prints for these addresses; nothing if it is missing.
std::string look_up(const LoadedObject& object, const std::vector<std::string>& addresses,
                    const std::string& scratch) {
  std::vector<std::string> command{
      "addr2line", "-i", "-f", "-e",
      object.file.empty() ? fmt::format("/proc/{}/exe", getpid()) : object.file};
  command.insert(command.end(), addresses.begin(), addresses.end());
  try {
    return shared_answer(scratch, object.file + " " + join(addresses, " "), [&] {
      return run_process({.arguments = command, .separate_errors = true}).output;
    });
  } catch (const Error&) {
    return "";
  }
}

}  // namespace

void add_to_program(const void* address) {
  const auto inside = reinterpret_cast<std::uintptr_t>(address);
  if (is_in_program(inside)) return;
  for (const LoadedObject& object : loaded_objects()) {
    if (object.holds(inside)) program_objects().push_back(object);
  }
}

bool is_in_program(std::uintptr_t code) { return object_at(code) != nullptr; }

std::uintptr_t stack_top() {
  thread_local std::uintptr_t top = 0;
  thread_local bool has_asked = false;
  pthread_attr_t attributes;
  if (std::exchange(has_asked, true) || pthread_getattr_np(pthread_self(), &attributes) != 0)
    return top;
  void* bottom = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &bottom, &size);
  pthread_attr_destroy(&attributes);
  return top = reinterpret_cast<std::uintptr_t>(bottom) + size;
}

HostSites::HostSites(const std::vector<std::string>& library_folders, std::string scratch)
    : library_folders_(library_folders), scratch_(std::move(scratch)) {}

HostSite HostSites::here() {
  std::array<void*, max_frames> frames{};
  const int count = backtrace(frames.data(), max_frames);
  Stack stack;
  for (void* frame : std::span(frames).first(count)) {
    // A return address may already belong to the next line.
    const std::uintptr_t call = reinterpret_cast<std::uintptr_t>(frame) - 1;
    if (is_in_program(call)) stack.push_back(call);
  }
  return site_of(stack);
}

HostSite HostSites::above(const void* frame) {
  std::uintptr_t calls[max_frames];
  std::size_t count = 0;
  const std::uintptr_t top = stack_top();
  for (const auto* record = static_cast<const FrameRecord*>(frame); count < max_frames;
       record = record->caller) {
    const bool is_own = is_in_program(record->return_address);
    if (is_own) calls[count++] = record->return_address - 1;
    const auto next = reinterpret_cast<std::uintptr_t>(record->caller);
    // A library's frame may have no pointer to the next.
    if ((count > 0 && !is_own) || record->caller <= record || next + sizeof *record > top) break;
  }
  const std::string_view key(reinterpret_cast<const char*>(calls), count * sizeof *calls);
  const auto [entry, is_new] = walked_.try_emplace(std::hash<std::string_view>{}(key));
  if (is_new) entry->second = site_of({calls, calls + count});
  return entry->second;
}

HostSite HostSites::site_of(const Stack& stack) {
  const auto [entry, is_new] = sites_.try_emplace(stack, static_cast<HostSite>(stacks_.size() + 1));
  if (is_new) stacks_.push_back(&entry->first);
  return entry->second;
}

Location HostSites::locate(HostSite site) { return location_of(calls_to(site)); }

const std::vector<StackFrame>& HostSites::calls_to(HostSite site) {
  const auto [entry, is_new] = located_.try_emplace(site);
  if (is_new && site != HostSite{}) entry->second = resolve(*stacks_[index_of(site) - 1]);
  return entry->second;
}

bool HostSites::is_own_source(const std::string& file) const {
  if (file.ends_with(".stub.c") || file.find("/include/c++/") != std::string::npos) return false;
  const std::string path = without_links(file);
  return std::ranges::none_of(library_folders_, [&](const std::string& folder) {
    return path.starts_with(normal(without_links(folder) + "/"));
  });
}

std::vector<StackFrame> HostSites::resolve(const Stack& stack) const {
  std::string answer;
  for (auto address = stack.begin(); address != stack.end();) {
    const LoadedObject& object = *object_at(*address);
    std::vector<std::string> addresses;
    for (; address != stack.end() && object.holds(*address); ++address)
      addresses.push_back(fmt::format("{:#x}", *address - object.bias));
    answer += look_up(object, addresses, scratch_);
  }

  // A function's name, and then "FILE:LINE", perhaps with a remark in brackets, or question marks.
  std::istringstream lines(answer);
  std::vector<StackFrame> calls;
  for (std::string name, text; std::getline(lines, name) && std::getline(lines, text);) {
    const std::size_t colon = text.rfind(':');
    if (colon == std::string::npos) continue;
    StackFrame call{normal(text.substr(0, colon)), 0, name == "??" ? "" : ptx::display_name(name)};
    std::from_chars(text.data() + colon + 1, text.data() + text.size(), call.line);
    if (call.line > 0 && is_own_source(call.file)) calls.push_back(call);
  }
  return calls;
}

}  // namespace synclab::checker
