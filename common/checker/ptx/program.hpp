// All the device code of one executable, linked, and decoded as it is first needed.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "checker/ptx/addresses.hpp"
#include "checker/ptx/instruction.hpp"

namespace synclab::checker {

enum class FunctionId : std::uint32_t {};

// Thrown for text that cannot be parsed or linked.
struct PtxError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The innermost line, through inlined calls, that is not library code; failing that, the outermost.
// A line that is reached through different calls has an entry for each.
struct SourceLine {
  std::string file;
  int line = 0;
  bool is_library = false;
  std::string function = {};
  std::uint32_t caller = 0;  // the program's own line that called it, if any
};

// Bytes in a frame or, for a kernel's parameters, in the parameter space.
struct Extent {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

struct Call {
  std::optional<FunctionId> callee;  // none for an indirect call
  std::vector<Extent> arguments;     // in the caller's frame, as is the result
  Extent result;
};

struct Function {
  FunctionId id{};
  unsigned module = 0;
  std::string name;          // as the linker knows it
  std::string display_name;  // demangled, without return type or parameter list
  bool is_kernel = false;
  bool is_external = false;  // declared only, such as vprintf
  std::vector<Extent> parameters;
  Extent result;
  std::uint32_t frame_bytes = 0;  // a multiple of 16
  std::uint32_t slot_count = first_free_slot;

  std::vector<Instruction> code;  // control never runs off its end
  std::vector<Call> calls;
  std::vector<std::vector<std::uint32_t>> branch_tables;
  std::vector<std::string> unsupported;

  // A kernel's directives; zeros where it has none.
  std::uint32_t max_threads = 0;
  std::array<std::uint32_t, 3> required_block{};
  std::array<std::uint32_t, 3> required_cluster{};
  bool needs_cluster = false;
};

struct SharedVariable {
  unsigned index = 0;  // bits 18-26 of its address
  std::string display_name;
  std::uint32_t size = 0;
};

// A __device__, __constant__ or __managed__ variable, or a string literal.
struct Variable {
  std::string name;
  std::string display_name;
  unsigned module = 0;
  Address address = 0;  // with a gap of at least 256 bytes after each
  std::uint64_t size = 0;
  std::vector<std::uint8_t> initial;  // its first bytes; the rest are zero
  bool is_constant = false;
  bool is_managed = false;  // addresses.hpp has the range of each kind
};

class Program {
 public:
  Program(std::vector<std::string> ptx_texts, std::vector<std::string> library_folders);
  Program(Program&& other) noexcept;
  ~Program();

  // Links further modules, which may use the earlier ones.
  void add_modules(std::vector<std::string> ptx_texts);
  [[nodiscard]] unsigned module_count() const;

  // A `static` name can occur in several modules; then the one in `module` is preferred.
  [[nodiscard]] std::optional<FunctionId> find_function(std::string_view name,
                                                        unsigned module = 0) const;
  [[nodiscard]] std::optional<FunctionId> function_at(Address address) const;
  // The reference lasts as long as the program.
  const Function& function(FunctionId id);
  // The static shared variables that the kernel, or anything that it may call, can name.
  std::vector<SharedVariable> shared_variables(FunctionId kernel);
  // Whether the kernel calls a library function whose name begins so, itself or through others.
  // Indirect calls do not count.
  bool calls(FunctionId kernel, std::string_view name);

  [[nodiscard]] const std::vector<Variable>& variables() const;
  [[nodiscard]] const std::vector<SourceLine>& lines() const;
  // What `line` becomes in a function that was called at the line `call`.
  std::uint32_t line_within(std::uint32_t line, std::uint32_t call);
  // That for each of the function's instructions. It lasts as long as the program.
  const std::vector<std::uint32_t>& lines_within(const Function& callee, std::uint32_t call);

 private:
  class Linker;
  std::unique_ptr<Linker> linker_;
};

}  // namespace synclab::checker
