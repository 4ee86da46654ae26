// A fragment has more registers than a case has sources and results. So its elements come from a
// generator that the sources seed, and the results are a hash of all its registers.
#include "agreement/matrix_forms.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace synclab::agreement {
namespace {

// PTX leaves the order and the rounding of the sums open. These elements lie between 0.5 and 2 and
// have so few bits that every sum is exact.
struct Element {
  std::string type;
  unsigned width;
  std::uint64_t random_bits;  // of a register
  std::uint64_t set_bits = 0;

  [[nodiscard]] unsigned register_width() const { return std::max(width, 32U); }
  [[nodiscard]] unsigned registers(unsigned elements) const {
    return elements * width / register_width() / 32;
  }
};

const Element f16{"f16", 16, 0x8600'8600, 0x3800'3800};
const Element bf16{"bf16", 16, 0x80f0'80f0, 0x3f00'3f00};
const Element tf32{"tf32", 32, 0x80f0'0000, 0x3f00'0000};
const Element f32{"f32", 32, 0x80ff'0000, 0x3f00'0000};
const Element f64{"f64", 64, 0x801f'ff00'0000'0000, 0x3fe0'0000'0000'0000};
const Element s8{"s8", 8, 0xffff'ffff};
const Element u8{"u8", 8, 0xffff'ffff};
const Element s32{"s32", 32, 0x0003'ffff, 0x7ffc'0000};  // near the limit, to overflow

struct Shape {
  unsigned m, n, k;

  [[nodiscard]] std::string name() const { return fmt::format("m{}n{}k{}", m, n, k); }
};

class Builder {
 public:
  // Declares registers, and returns them as an operand.
  std::string declare(char name, const Element& element, unsigned count) {
    std::vector<std::string> names;
    names.reserve(count);
    for (unsigned i = 0; i < count; ++i) names.push_back(fmt::format("{}_{}", name, i));
    add(".reg .b{} {};", element.register_width(), fmt::join(names, ", "));
    return fmt::format("{{{}}}", fmt::join(names, ", "));
  }

  std::string random(char name, const Element& element, unsigned count) {
    std::string operand = declare(name, element, count);
    for (unsigned i = 0; i < count; ++i) {
      add("mad.lo.u64 seed, seed, {0}, 1; shr.u64 bits, seed, 32; xor.b64 bits, bits, seed;"
          "and.b64 bits, bits, {1:#x}; or.b64 bits, bits, {2:#x}; cvt.u{3}.u64 {4}_{5}, bits;",
          multiplier, element.random_bits, element.set_bits, element.register_width(), name, i);
    }
    return operand;
  }

  // Fills the warp's 1,024 bytes. In global memory they begin at `words`.
  void fill_memory(char name, const Element& element, const char* space) {
    const unsigned width = element.register_width();
    random(name, element, 256 / width);
    add("bar.warp.sync -1;");
    for (unsigned i = 0; i < 256 / width; ++i)
      add("st.{}.b{} [{}+{}], {}_{};", space, width, own(space), i * width / 8, name, i);
    add("bar.warp.sync -1;");
  }

  void hash(char name, const Element& element, unsigned count) {
    for (unsigned i = 0; i < count; ++i) {
      add("cvt.u64.u{} bits, {}_{}; mad.lo.u64 r, r, {}, bits;", element.register_width(), name, i,
          multiplier);
    }
  }

  void hash_memory(const char* space) {
    add("bar.warp.sync -1;");
    for (unsigned offset = 0; offset < 32; offset += 8) {
      add("ld.{}.b64 bits, [{}+{}]; mad.lo.u64 r, r, {}, bits;", space, own(space), offset,
          multiplier);
    }
  }

  template <class... Arguments>
  void add(const char* format, const Arguments&... arguments) {
    text_ += fmt::format(fmt::runtime(format), arguments...) + "\n";
  }

  [[nodiscard]] Form form(const std::string& name, const std::string& result = "b64",
                          Tolerance tolerance = {}) const {
    return {text_, {result}, {"b64", "b64"}, tolerance, name};
  }

 private:
  static constexpr std::uint64_t multiplier = 6'364'136'223'846'793'005;

  static const char* own(std::string_view space) { return space == "global" ? "word" : "cell"; }

  std::string text_ =
      ".reg .b64 seed, bits, words; .reg .b32 lane, row; mov.u32 lane, %laneid;\n"
      "mad.lo.u64 seed, a, 3, b; mad.wide.u32 seed, thread, 0x9e3779b1, seed;\n"
      "mad.wide.s32 words, lane, -32, word;\n";
};

// Leaves the result in the registers d_0 and up, and returns the mnemonic.
std::string multiply(Builder& builder, Shape shape, const Element& left, const Element& right,
                     const Element& sum, const char* modifier = "") {
  std::string mnemonic = fmt::format("mma.sync.aligned.{0}.row.col{1}.{2}.{3}.{4}.{2}",
                                     shape.name(), modifier, sum.type, left.type, right.type);
  const std::string a = builder.random('a', left, left.registers(shape.m * shape.k));
  const std::string b = builder.random('b', right, right.registers(shape.n * shape.k));
  const std::string c = builder.random('c', sum, sum.registers(shape.m * shape.n));
  const std::string d = builder.declare('d', sum, sum.registers(shape.m * shape.n));
  builder.add("{} {}, {}, {}, {};", mnemonic, d, a, b, c);
  return mnemonic;
}

Form mma(Shape shape, const Element& left, const Element& right, const Element& sum,
         const char* modifier = "") {
  Builder builder;
  const std::string mnemonic = multiply(builder, shape, left, right, sum, modifier);
  builder.hash('d', sum, sum.registers(shape.m * shape.n));
  return builder.form(mnemonic);
}

// With every bit of the fractions in use, the sums are rounded. The bound is two units in the last
// place of the largest sum that there can be.
Form rounded_mma(Shape shape, Element factor, std::uint64_t fraction_bits) {
  factor.random_bits |= fraction_bits;
  Element sum = f32;
  sum.random_bits |= 0xffff;
  Builder builder;
  const std::string mnemonic = multiply(builder, shape, factor, factor, sum);
  builder.add("mov.b32 r, d_1;");
  return builder.form(mnemonic, "f32", {1, 0x1p-16});
}

// Which lane holds which element is unspecified, so the matrices come from memory and go back.
Form wmma(Shape shape, const Element& factor, const Element& sum, const char* a_layout,
          const char* b_layout) {
  Builder builder;
  const auto load = [&](char name, const char* layout, const Element& element, unsigned count) {
    builder.fill_memory(static_cast<char>(name + 'x' - 'a'), element, "global");
    std::string fragment = builder.declare(name, element, count);
    builder.add("wmma.load.{}.sync.aligned.{}.{}.global.{} {}, [words];", name, layout,
                shape.name(), element.type, fragment);
    return fragment;
  };
  const bool is_half = factor.type == "f16";
  const unsigned sums = sum.registers(shape.m * shape.n);
  const std::string a =
      load('a', a_layout, factor, is_half ? 8 : factor.registers(shape.m * shape.k));
  const std::string b =
      load('b', b_layout, factor, is_half ? 8 : factor.registers(shape.n * shape.k));
  const std::string c = load('c', a_layout, sum, sums);
  const std::string d = builder.declare('d', sum, sums);
  const std::string mnemonic =
      fmt::format("wmma.mma.sync.aligned.{0}.{1}.{2}.{3}{4}.{3}", a_layout, b_layout, shape.name(),
                  sum.type, is_half ? "" : fmt::format(".{0}.{0}", factor.type));
  builder.add("{} {}, {}, {}, {}; bar.warp.sync -1;", mnemonic, d, a, b, c);
  builder.add("wmma.store.d.sync.aligned.{}.{}.global.{} [words], {};", b_layout, shape.name(),
              sum.type, d);
  builder.hash_memory("global");
  return builder.form(mnemonic);
}

Form matrix_rows(bool is_load, unsigned matrices, const char* modifier) {
  const std::string mnemonic = fmt::format("{}matrix.sync.aligned.m8n8.x{}{}.shared.b16",
                                           is_load ? "ld" : "st", matrices, modifier);
  Builder builder;
  builder.fill_memory('x', u8, "shared");
  // Each lane names half of another lane's bytes.
  builder.add("xor.b32 row, lane, 13; sub.s32 row, row, lane; mad.lo.s32 row, row, 32, cell;");
  const std::string fragment = builder.random('a', u8, matrices);
  if (is_load) {
    builder.add("{} {}, [row+16];", mnemonic, fragment);
    builder.hash('a', u8, matrices);
  } else {
    builder.add("{} [row+16], {};", mnemonic, fragment);
    builder.hash_memory("shared");
  }
  return builder.form(mnemonic);
}

void add_mma(std::vector<Form>& forms) {
  for (const unsigned k : {8, 16}) {
    forms.insert(
        forms.end(),
        {mma({16, 8, k}, f16, f16, f16), mma({16, 8, k}, f16, f16, f32),
         mma({16, 8, k}, bf16, bf16, f32), mma({16, 8, k / 2}, tf32, tf32, f32),
         rounded_mma({16, 8, k}, f16, 0x03ff'03ff), rounded_mma({16, 8, k}, bf16, 0x007f'007f),
         rounded_mma({16, 8, k / 2}, tf32, 0x007f'e000)});
  }
  for (const Shape shape : {Shape{8, 8, 4}, {16, 8, 4}, {16, 8, 8}, {16, 8, 16}})
    forms.push_back(mma(shape, f64, f64, f64));
  for (const Shape shape : {Shape{8, 8, 16}, {16, 8, 16}, {16, 8, 32}}) {
    for (const char* modifier : {"", ".satfinite"}) {
      forms.insert(forms.end(),
                   {mma(shape, s8, s8, s32, modifier), mma(shape, s8, u8, s32, modifier),
                    mma(shape, u8, s8, s32, modifier), mma(shape, u8, u8, s32, modifier)});
    }
  }
}

void add_wmma(std::vector<Form>& forms, const char* a_layout, const char* b_layout) {
  const auto add = [&](Shape shape, const Element& factor, const Element& sum) {
    forms.push_back(wmma(shape, factor, sum, a_layout, b_layout));
  };
  for (const Shape shape : {Shape{16, 16, 16}, {8, 32, 16}, {32, 8, 16}}) {
    add(shape, f16, f16);
    add(shape, f16, f32);
    add(shape, bf16, f32);
    add(shape, s8, s32);
    add(shape, u8, s32);
  }
  add({16, 16, 8}, tf32, f32);
  add({8, 8, 4}, f64, f64);
}

}  // namespace

std::vector<Form> matrix_forms() {
  std::vector<Form> forms;
  add_mma(forms);
  // Each matrix is tried in both layouts.
  add_wmma(forms, "row", "col");
  add_wmma(forms, "col", "row");
  for (const unsigned matrices : {1, 2, 4}) {
    for (const char* modifier : {"", ".trans"})
      forms.insert(forms.end(),
                   {matrix_rows(true, matrices, modifier), matrix_rows(false, matrices, modifier)});
  }
  return forms;
}

}  // namespace synclab::agreement
