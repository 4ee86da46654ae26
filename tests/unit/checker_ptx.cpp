// Reading, linking and decoding PTX. What instructions compute is in checker_agreement.cpp.
#include <algorithm>
#include <cstring>
#include <span>

#include "checker/machine/declarations.hpp"
#include "checker/ptx/names.hpp"
#include "checker/ptx/program.hpp"
#include "support/catch.hpp"

namespace synclab::checker {
namespace {

std::string kernel(const std::string& body) {
  return ".entry k() { .reg .b32 %r<999>; .reg .b64 %rd<9>; .reg .pred p;\n" + body + "\n}\n";
}

const Function& function_named(Program& program, std::string_view name, unsigned module = 0) {
  return program.function(program.find_function(name, module).value());
}

const Instruction& first(const Function& function, Opcode opcode) {
  const auto found = std::ranges::find(function.code, opcode, &Instruction::opcode);
  REQUIRE(found != function.code.end());
  return *found;
}

const Variable& variable_named(const Program& program, std::string_view name) {
  const auto found = std::ranges::find(program.variables(), name, &Variable::name);
  REQUIRE(found != program.variables().end());
  return *found;
}

Address address_in(const Variable& variable, std::size_t offset) {
  Address address = 0;
  REQUIRE(variable.initial.size() >= offset + sizeof address);
  std::memcpy(&address, variable.initial.data() + offset, sizeof address);
  return address;
}

// Runs a kernel of arithmetic and branches, and returns the values that it would store.
std::vector<Register> stores_of(const std::string& body) {
  Program program({kernel(body)}, {});
  const Function& function = function_named(program, "k");
  std::vector<Register> registers(function.slot_count);
  std::vector<Register> stored;
  for (std::size_t next = 0; function.code.at(next).opcode != Opcode::return_from;) {
    const Instruction& instruction = function.code[next++];
    if (!instruction.runs(registers.data())) continue;
    if (instruction.opcode == Opcode::compute) {
      instruction.compute(instruction, registers.data());
    } else if (instruction.opcode == Opcode::branch) {
      next = instruction.index;
    } else if (instruction.opcode == Opcode::branch_table) {
      next = function.branch_tables[instruction.index].at(
          instruction.sources[0].read(registers.data()));
    } else {
      REQUIRE(instruction.opcode == Opcode::store);
      stored.push_back(instruction.sources[1].read(registers.data()));
    }
  }
  return stored;
}

TEST_CASE("modules share visible and weak names and keep their static ones") {
  Program program({".weak .global .u32 w = 1; .global .u32 own; .extern .global .u32 v;"
                   ".global .u64 uses[3] = {w, generic(v)+4, own}; .entry k() {}",
                   ".weak .global .u32 w = 1; .global .u32 own; .visible .global .u32 v[2];"
                   ".global .u64 also[2] = {w, own}; .entry k() { trap; }"},
                  {});
  const Variable& uses = variable_named(program, "uses");
  const Variable& also = variable_named(program, "also");
  CHECK(address_in(uses, 0) == address_in(also, 0));
  CHECK(address_in(uses, 8) == variable_named(program, "v").address + 4);
  CHECK(address_in(uses, 16) != address_in(also, 8));
  CHECK(function_named(program, "k", 0).code[0].opcode == Opcode::return_from);
  CHECK(function_named(program, "k", 1).code[0].opcode == Opcode::trap);
}

TEST_CASE("a packed initializer takes an address byte by byte") {
  const Program program({".global .u32 x; .global .u8 packed[9] = {7, 0xFF(x), 0xFF00(x), "
                         "0xFF0000(x), 0xFF000000(x), 0xFF00000000(x), 0xFF0000000000(x), 0, 0};"},
                        {});
  CHECK(address_in(variable_named(program, "packed"), 1) == variable_named(program, "x").address);
}

TEST_CASE("a kernel's shared variables include those of what it calls, and no others") {
  Program program({".shared .b8 common[12]; .shared .b8 unused[4]; .extern .shared .b8 dynamic[];"
                   ".func f() { st.shared.u32 [common], 0; st.shared.u32 [dynamic], 0; }" +
                   kernel(".shared .b8 own[8]; call f;")},
                  {});
  const auto variables = program.shared_variables(program.find_function("k").value());
  REQUIRE(variables.size() == 2);
  CHECK(variables[0].display_name == "own");
  CHECK(variables[1].size == 12);
}

TEST_CASE("a line is the innermost one that is not in a library") {
  Program program({kernel(".loc 1 10 1\n"
                          ".loc 1 5 1, function_name f, inlined_at 1 10 1\n"
                          ".loc 2 70 1, function_name g, inlined_at 1 5 1\n"
                          ".loc 2 80 1, function_name h, inlined_at 2 70 1\n trap;\n"
                          ".loc 1 11 1\n"
                          ".loc 2 70 1, function_name g, inlined_at 1 11 1\n"
                          ".loc 2 80 1, function_name h, inlined_at 2 70 1\n exit;") +
                   ".file 1 \"/my caf\\303\\251/a.cu\"\n.file 2 \"/kit/bin/../include/b.h\""},
                  {"/kit/include"});
  const Function& function = function_named(program, "k");
  const SourceLine trap = program.lines().at(first(function, Opcode::trap).line);
  CHECK(trap.file == "/my café/a.cu");
  CHECK(trap.line == 5);
  CHECK(program.lines().at(first(function, Opcode::exit).line).line == 11);
}

TEST_CASE("what the checker lacks is named, down to a modifier or an operand") {
  Program program({kernel("add.novel.s32 %r1, %r2, %r3; mov.u32 %r1, %pm0;"
                          "tex.2d.v4.u32.f32 {%r1, %r2, %r3, %r4}, [%rd1, {%r5, %r6}]; trap;")},
                  {});
  const Function& function = function_named(program, "k");
  CHECK(function.unsupported == std::vector<std::string>{"add.novel.s32", "mov.u32 with %pm0",
                                                         "tex.2d.v4.u32.f32 with these operands"});
  CHECK(function.code[3].opcode == Opcode::trap);
}

TEST_CASE("modifiers mean the same in any order") {
  Program program({kernel("red.and.release.cta.b32 [%rd1], 1;"
                          "red.cta.release.b32.and [%rd1], 1;")},
                  {});
  for (const Instruction& instruction : std::span(function_named(program, "k").code).first(2)) {
    CHECK(instruction.order == Order::release);
    CHECK(instruction.scope == Scope::block);
    CHECK(instruction.update(6, 3, 0) == 2);
  }
}

TEST_CASE("text that is not PTX is refused with its line") {
  CHECK_THROWS_WITH(Program({"\n\n.entry k() {"}, {}), test::contains("line 3"));
  CHECK_THROWS_WITH(Program({".global .u64 p = missing;"}, {}), test::contains("missing"));
  Program program({kernel("bra nowhere;")}, {});
  CHECK_THROWS_WITH(function_named(program, "k"), test::contains("nowhere"));
}

TEST_CASE("a long chain of registers needs one slot") {
  std::string body;
  for (int index = 1; index < 900; ++index) {
    body += "add.u32 %r" + std::to_string(index) + ", %r" + std::to_string(index - 1) + ", 1;";
  }
  Program program({kernel(body + "st.u32 [0], %r899;")}, {});
  CHECK(function_named(program, "k").slot_count == first_free_slot + 1);
}

TEST_CASE("a value outlives a guarded write and a loop's other registers") {
  CHECK(stores_of("add.u32 %r1, 40, 2; add.u32 %r2, 1, 1; setp.eq.u32 p, %r2, 0;"
                  "@p add.u32 %r1, %r2, 0; st.u32 [0], %r1;") == std::vector<Register>{42});
  CHECK(stores_of("add.u32 %r1, 7, 0; mov.u32 %r2, 0;"
                  "again: st.u32 [0], %r1; add.u32 %r3, %r2, 1; mov.u32 %r2, %r3;"
                  "setp.lt.u32 p, %r3, 2; @p bra again;") == std::vector<Register>{7, 7});
}

TEST_CASE("a copy made in a loop keeps the value of its own turn") {
  CHECK(stores_of("mov.u64 %rd1, 0;"
                  "again: add.u64 %rd2, %rd1, 1; setp.eq.u64 p, %rd2, 3; @p bra done; bra more;"
                  "more: mov.u64 %rd3, %rd2; mov.u64 %rd1, %rd2; bra again;"
                  "done: st.u64 [0], %rd3;") == std::vector<Register>{2});
}

TEST_CASE("braces give registers and labels a scope") {
  CHECK(stores_of("mov.u32 %r1, 1; { .reg .b32 %r1; mov.u32 %r1, 2; bra on; trap; on: }"
                  "{ bra on; trap; on: st.u32 [0], %r1; }") == std::vector<Register>{1});
  CHECK(stores_of("mov.u32 %r1, 1; table: .branchtargets a, b; brx.idx %r1, table;"
                  "a: st.u32 [0], 5; b: st.u32 [0], -1;") == std::vector<Register>{UINT32_MAX});
}

TEST_CASE("names are shown as the programmer wrote them") {
  using ptx::display_name;
  CHECK(display_name("_Z4scanIiLi4EEvPT_") == "scan<int, 4>");
  CHECK(display_name("_ZN12_GLOBAL__N_14stepEPi") == "step");
  CHECK(display_name("_ZZ6reducePKfE4tile") == "tile");
  CHECK(display_name("__nv_static_5__a_cu__ZN3lab5countE") == "lab::count");
  CHECK(display_name("_ZZ6reducePKfE7summary_$_0") == "summary");
  CHECK(display_name("flag") == "flag");
  CHECK(display_name("_ZN3cub4scanI120" + std::string(120, 'x') + "EEvv") == "scan<...>");
}

}  // namespace
}  // namespace synclab::checker

TEST_CASE("An element's size is read from a plain declaration, and never guessed") {
  using synclab::checker::array_element_size;
  using synclab::checker::pointee_size;
  using Cases = std::vector<std::pair<std::string, std::uint64_t>>;
  for (const auto& [line, size] : Cases{{"  int* p = nullptr;", 4},
                                        {"double *q, *p;", 8},
                                        {"unsigned char* p;", 1},
                                        {"unsigned long long int *p;", 8},
                                        {"int** p;", 0},
                                        {"int2* p;", 0},
                                        {"Node* p;", 0},
                                        {"int* pq;", 0},
                                        {"int make(Node* p) {", 0},
                                        {"int* q; Node* p;", 0}}) {
    INFO(line);
    CHECK(pointee_size("p", {line, "cudaMalloc(&p, bytes);"}) == size);
  }
  for (const auto& [line, size] : Cases{{"__device__ int a[8];", 4},
                                        {"  __shared__ volatile std::uint64_t b[2], a[n];", 8},
                                        {"__device__ int a[8][8];", 0},
                                        {"__device__ int* a[8];", 0},
                                        {"__device__ Node a[8];", 0},
                                        {"int a[8];", 0}}) {
    INFO(line);
    CHECK(array_element_size("a", {line, "a[1] = 0;"}) == size);
  }
  CHECK(array_element_size("a", {"__shared__ int a[8];", "__shared__ char a[8];"}) == 0);
}
