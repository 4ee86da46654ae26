#include "agreement/forms.hpp"

#include <algorithm>
#include <iterator>
#include <sstream>

#include "agreement/matrix_forms.hpp"

namespace synclab::agreement {
namespace {

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

// Replaces each `#` by the argument.
std::string with(std::string pattern, const std::string& argument) {
  for (std::size_t at = 0; (at = pattern.find('#', at)) != std::string::npos;) {
    pattern.replace(at, 1, argument);
  }
  return pattern;
}

// Adds the forms once for each argument.
struct Each {
  Forms& forms;
  std::string arguments;

  void operator()(const std::string& pattern, const std::string& results,
                  const std::string& sources, Tolerance tolerance = {}) const {
    for (const std::string& argument : words_of(arguments)) {
      forms.add(with(pattern, argument), with(results, argument), with(sources, argument),
                tolerance);
    }
  }
};

void add_integers(Forms& forms) {
  const Each every{forms, "16 32 64"};
  every("{add,sub,mul.lo,mul.hi,div,rem,min,max}.{s,u}#", "b#", "b# b#");
  every("{mad.lo,mad.hi,sad}.{s,u}#", "b#", "b# b# b#");
  every("{abs,neg}.s#", "b#", "b#");
  every("setp.{eq,ne,lt,le,gt,ge}.{s,u}#", "pred", "b# b#");
  every("setp.{lo,ls,hi,hs}.u#", "pred", "b# b#");
  every("set.lt.{u32,f32}.s#", "b32", "b# b#");
  every("selp.b#", "b#", "b# b# pred");
  every("slct.b#.s32", "b#", "b# b# b32");
  every("slct{,.ftz}.b#.f32", "b#", "b# b# f32");
  forms.add("mul.wide.{s,u}16", "b32", "b16 b16");
  forms.add("mul.wide.{s,u}32", "b64", "b32 b32");
  forms.add("mad.wide.{s,u}16", "b32", "b16 b16 b32");
  forms.add("mad.wide.{s,u}32", "b64", "b32 b32 b64");
  forms.add("{add.sat,sub.sat,min.relu,max.relu}.s32", "b32", "b32 b32");
  forms.add("mul24.{lo,hi}.{s,u}32", "b32", "b32 b32");
  forms.add("mad24.{lo,hi}.{s,u}32", "b32", "b32 b32 b32");
  forms.add("{mad,mad24}.hi.sat.s32", "b32", "b32 b32 b32");
  forms.add("{add,min,max}.{s,u}16x2", "b32", "b16x2 b16x2");
  forms.add("{min,max}.relu.s16x2", "b32", "b16x2 b16x2");
  forms.add("{dp4a,dp2a.lo,dp2a.hi}.{s,u}32.{s,u}32", "b32", "b32 b32 b32");
  forms.add("vabsdiff{2,4}.{u32.u32.u32,s32.s32.s32,u32.s32.s32}{,.add}", "b32", "b32 b32 b32");
  forms.add("vadd.u32.u32.u32.add", "b32", "b32 b32 b32");
  forms.add("{vshl,vshr}.u32.u32.u32.clamp.add", "b32", "b32 shift b32");
  forms.add("setp.lt.{and,or,xor}.s32 r|s, a, b, {,!}c;", "pred pred", "b32 b32 pred");
  forms.add("setp.lt.s32 r|s, a, b;", "pred pred", "b32 b32");
  forms.add("set.ge.{and,or,xor}.u32.s32", "b32", "b32 b32 pred");

  const Each wide{forms, "32 64"};
  wide("{add,sub}.cc.u# r, a, b; {addc,subc}.u# s, c, d;", "b# b#", "b# b# b# b#");
  wide("{add,sub}.cc.u# r, a, b; {addc,subc}.cc.u# s, c, d; addc.u# r, 0, 0;", "b# b#",
       "b# b# b# b#");
  wide("add.cc.u# r, c, d; addc.cc.{s,u}# r, a, b; addc.u# s, 0, 0;", "b# b#", "b# b# b# b#");
  wide("sub.cc.u# r, c, d; subc.cc.{s,u}# r, a, b; subc.u# s, 0, 0;", "b# b#", "b# b# b# b#");
  wide("mad.{lo,hi}.cc.{s,u}# r, a, b, c; madc.hi.u# s, a, b, d;", "b# b#", "b# b# b# b#");
  wide("add.cc.u# r, c, d; madc.{lo,hi}.cc.{s,u}# r, a, b, c; addc.u# s, 0, 0;", "b# b#",
       "b# b# b# b#");
}

void add_bits(Forms& forms) {
  const Each every{forms, "16 32 64"};
  every("{and,or,xor}.b#", "b#", "b# b#");
  every("{not,cnot,mov}.b#", "b#", "b#");
  every("{shl.b,shr.b,shr.u,shr.s}#", "b#", "b# shift");
  forms.add("{and,or,xor}.pred", "pred", "pred pred");
  forms.add("{not,mov}.pred", "pred", "pred");

  const Each wide{forms, "32 64"};
  wide("{popc.b,clz.b,bfind.u,bfind.s,bfind.shiftamt.u,bfind.shiftamt.s}#", "b32", "b#");
  wide("brev.b#", "b#", "b#");
  wide("bfe.{s,u}#", "b#", "b# field field");
  wide("bfi.b#", "b#", "b# b# field field");
  forms.add("shf.{l,r}.{clamp,wrap}.b32", "b32", "b32 b32 shift");
  forms.add("bmsk.{clamp,wrap}.b32", "b32", "shift shift");
  forms.add("szext.{clamp,wrap}.{s,u}32", "b32", "b32 shift");
  forms.add("prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}", "b32", "b32 b32 b32");
  forms.add("lop3.b32 r, a, b, c, {0x1a,0x80,0x96,0xca,0xe8,0xfe};", "b32", "b32 b32 b32");
  forms.add("sub.s32 s, c, 16; fns.b32 r, a, b, s;", "b32 b32", "b32 lane lane");

  forms.add("mov.b64 r, <a, b>;", "b64", "b32 b32");
  forms.add("mov.b32 r, <a, b>;", "b32", "b16 b16");
  forms.add("mov.b64 r, <a, b, c, d>;", "b64", "b16 b16 b16 b16");
  forms.add("mov.b64 <r, s>, a;", "b32 b32", "b64");
  forms.add("mov.b32 <r, s>, a;", "b16 b16", "b32");
  forms.add("mov.b64 <_, r, _, s>, a;", "b16 b16", "b64");
  forms.add(".reg .b8 w, x, y, z; mov.b32 <w, x, y, z>, a; mov.b32 r, <z, w, y, x>;", "b32", "b32");
  forms.add(".reg .b128 t, u; mov.b128 t, <a, b>; mov.b128 u, t; mov.b128 <s, r>, u;", "b64 b64",
            "b64 b64");
}

void add_floats(Forms& forms) {
  const std::string roundings = "{.rn,.rz,.rm,.rp}";
  const std::string comparisons = "{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}";
  forms.add("{add,sub,mul}" + roundings + "{,.ftz}{,.sat}.f32", "f32", "f32 f32");
  forms.add("fma" + roundings + "{,.ftz}{,.sat}.f32", "f32", "f32 f32 f32");
  forms.add("{add,sub,mul}" + roundings + ".f64", "f64", "f64 f64");
  forms.add("fma" + roundings + ".f64", "f64", "f64 f64 f64");
  for (const auto& [modifiers, type] : {std::pair{"{,.ftz}", "f32"}, {"", "f64"}}) {
    const Each one{forms, type};
    const std::string suffix = modifiers + std::string(".#");
    one("{add,sub,mul}.#", "#", "# #");
    one("mad.rn.#", "#", "# # #");
    one("div" + roundings + suffix, "#", "# #");
    one("{rcp,sqrt}" + roundings + suffix, "#", "#");
    one("{neg,abs}" + suffix, "#", "#");
    one("{min,max}" + suffix, "#", "# #");
    one("copysign.#", "#", "# #");
    one("testp.{finite,infinite,number,notanumber,normal,subnormal}.#", "pred", "#");
    one("setp." + comparisons + suffix, "pred", "# #");
    one("set.{lt,neu}.{u32,f32}.#", "b32", "# #");
    one("mul.rn.# s, a, b; neg.# s, s; fma" + roundings + ".# r, a, b, s;", "# #", "# #");
  }
  forms.add("{min,max}{.NaN,.xorsign.abs,.NaN.xorsign.abs}.f32", "f32", "f32 f32");
  forms.add("add.f32 r, a, {0f3FC00000,1.5,-2.5e-3,0d3FF8000000000000};", "f32", "f32");

  const Each half{forms, "f16 f16x2"};
  half("{add,sub,mul}.rn{,.ftz}{,.sat}.#", "#", "# #");
  half("fma.rn{,.ftz}{,.sat,.relu}.#", "#", "# # #");
  half("{neg,abs}{,.ftz}.#", "#", "#");
  half("{min,max}{,.ftz}{,.NaN}{,.xorsign.abs}.#", "#", "# #");
  half("set.{lt,neu}.ftz.#.#", "#", "# #");
  const Each bfloat{forms, "bf16 bf16x2"};
  bfloat("{add,sub,mul}.rn.#", "#", "# #");
  bfloat("fma.rn{,.relu}.#", "#", "# # #");
  bfloat("{neg,abs}.#", "#", "#");
  bfloat("{min,max}{,.NaN}{,.xorsign.abs}.#", "#", "# #");
  Each{forms, "f16 bf16"}("setp." + comparisons + ".#", "pred", "# #");
  Each{forms, "f16x2 bf16x2"}("setp.{lt,neu}.# r|s, a, b;", "pred pred", "# #");
  Each{forms, "f16x2 bf16x2"}("set.{lt,neu}.#.#", "#", "# #");
  Each{forms, "f16 bf16 f16x2 bf16x2"}("set.{eq,gtu}.u32.#", "b32", "# #");
  Each{forms, "f16 f32"}("set.{lt,neu}.{f16,bf16}.#", "b16", "# #");
}

// The bounds are those of the PTX manual, in units of the last place, rounded up to whole units.
// It gives none for the f64 forms, so those are ours.
void add_approximations(Forms& forms) {
  forms.add("rcp.approx{,.ftz}.f32", "f32", "f32", {1});
  forms.add("{sqrt,ex2}.approx{,.ftz}.f32", "f32", "f32", {2});
  forms.add("rsqrt.approx{,.ftz}.f32", "f32", "f32", {3});
  forms.add("div.{approx,full}{,.ftz}.f32", "f32", "f32 f32", {2});
  forms.add("lg2.approx{,.ftz}.f32", "f32", "f32", {4, 0x1p-22});
  forms.add("{sin,cos}.approx{,.ftz}.f32", "f32", "angle", {1, 6.8e-7});
  forms.add("tanh.approx.f32", "f32", "f32", {0x1p13});
  forms.add("rsqrt.approx.f64", "f64", "f64", {1});
  forms.add("{rcp,rsqrt}.approx.ftz.f64", "f64", "f64", {0x1p32});
  Each{forms, "f16 f16x2"}("ex2.approx.#", "#", "#", {3});
  Each{forms, "f16 f16x2"}("tanh.approx.#", "#", "#", {1, 4.93e-4});
  Each{forms, "bf16 bf16x2"}("ex2.approx.ftz.#", "#", "#", {2});
  Each{forms, "bf16 bf16x2"}("tanh.approx.#", "#", "#", {1, 0x1p-8});
}

void add_conversions(Forms& forms) {
  const std::string roundings = "{.rn,.rz,.rm,.rp}";
  const std::string to_whole = "{.rni,.rzi,.rmi,.rpi}";
  for (const std::string& bits : words_of("8 16 32 64")) {
    const std::string integer = "{s,u}" + bits;
    const std::string holder = bits == "8" ? "b16" : "b" + bits;
    forms.add("cvt.{s,u}8." + integer, "b32", holder);
    Each{forms, "16 32 64"}("cvt.{s,u}#." + integer, "b#", holder);
    const Each floats{forms, bits == "8" ? "f16 f32 f64" : "f16 bf16 f32 f64"};
    floats("cvt" + roundings + ".#." + integer, "#", holder);
    floats("cvt" + to_whole + "." + integer + ".#", holder, "#");
    forms.add("cvt.rpi.ftz." + integer + ".f32", holder, "f32");
  }
  Each{forms, "32 64"}("cvt.sat.{s8,u8,s16,u16}.{s,u}#", "b16", "b#");
  forms.add("cvt.sat.{s32.u32,u32.s32}", "b32", "b32");
  forms.add("cvt.sat.{s,u}32.{s,u}64", "b32", "b64");
  forms.add("cvt.sat.{s64.u64,u64.s64}", "b64", "b64");
  forms.add("cvt.s16.s32", "b64", "b32");
  forms.add("cvt.rn.sat.f32.s32", "f32", "b32");
  forms.add("cvt.pack.sat.{s,u}16.s32", "b32", "b32 b32");
  forms.add("cvt.pack.sat.{s,u}8.s32.b32", "b32", "b32 b32 b32");

  Each{forms, "f16 bf16 f32 f64"}("cvt" + to_whole + ".#.#", "#", "#");
  Each{forms, "f16 bf16 f32"}("cvt" + roundings + ".#.f64", "#", "f64");
  Each{forms, "f16 bf16 f32"}("cvt.f64.#", "f64", "#");
  Each{forms, "f16 bf16"}("cvt" + roundings + ".#.f32", "#", "f32");
  Each{forms, "f16 bf16"}("cvt.f32.#", "f32", "#");
  Each{forms, "f16 bf16"}("cvt{.rn,.rz}{.relu,.satfinite}.#.f32", "#", "f32");
  Each{forms, "f16x2 bf16x2"}("cvt{.rn,.rz}{,.relu}{,.satfinite}.#.f32", "#", "f32 f32");
  Each{forms, "f16 f32 f64"}("cvt.sat.#.#", "#", "#");
  forms.add("cvt.rn.bf16.f16", "bf16", "f16");
  forms.add("cvt.rn.f16.bf16", "f16", "bf16");
  forms.add("cvt{,.rpi}.ftz{,.sat}.f32.f32", "f32", "f32");
  forms.add("cvt.ftz.f64.f32", "f64", "f32");
  forms.add("cvt.rn{.ftz,.sat}.f32.f64", "f32", "f64");
  forms.add("cvt.rp{.ftz,.sat}.f16.f32", "f16", "f32");
  forms.add("cvt{.rna,.rn,.rz,.rn.relu,.rna.satfinite}.tf32.f32", "b32", "f32");
  forms.add("cvt.rn.satfinite{,.relu}.{e4m3,e5m2}x2.f32", "b16", "f32 f32");
  forms.add("cvt.rn.satfinite{,.relu}.{e4m3,e5m2}x2.f16x2", "b16", "f16x2");
  forms.add("cvt.rn{,.relu}.f16x2.{e4m3,e5m2}x2", "f16x2", "b16");
}

void add_atomics(Forms& forms, const std::string& space, const std::string& address) {
  const auto add = [&](const std::string& operation, const std::string& domain,
                       const std::string& bits) {
    const std::string before = "st" + space + ".b" + bits + " " + address + ", a; ";
    const std::string after = "; ld" + space + ".b" + bits + " s, " + address + ";";
    const std::string two = domain + " " + domain;
    const std::string atom = before + "atom" + space + "." + operation + " r, " + address + ", b";
    if (operation.starts_with("cas"))
      return forms.add(atom + ", c" + after, two, two + " " + domain);
    forms.add(atom + after, two, two);
    if (operation.starts_with("add")) {
      forms.add(before + "red" + space + "." + operation + " " + address + ", b" + after, two, two);
    }
  };
  for (const std::string& bits : words_of("32 64")) {
    add("{and.b,or.b,xor.b,exch.b,min.s,min.u,max.s,max.u}" + bits, "b" + bits, bits);
    add("add.u" + bits, "b" + bits, bits);
    add("add.f" + bits, "f" + bits, bits);
    add("cas.b" + bits, "b" + bits, bits);
  }
  add("{inc,dec}.u32", "b32", "32");
  add("cas.b16", "b16", "16");
  for (const std::string& half : words_of("f16 bf16")) {
    add("add.noftz." + half, half, "16");
    add("add.noftz." + half + "x2", half + "x2", "32");
  }
}

void add_memory(Forms& forms) {
  add_atomics(forms, ".global", "[word]");
  add_atomics(forms, ".shared", "[cell]");
  forms.add(
      "st.v2.f32 [word], <a, c>; atom.global.add.v2.f32 <r, s>, [word], <b, d>; "
      "ld.v2.f32 <r, s>, [word];",
      "f32 f32", "f32 f32 f32 f32");
  Each{forms, "16 32 64"}("st.b64 [word], a; ld.{s8,u8,s16,u16} r, [word+2];", "b#", "b64");
  forms.add("st.b64 [word], a; ld.{s,u}32 r, [word+4];", "b64", "b64");
  forms.add("st.v4.b16 [word], <a, b, c, d>; ld.v2.b32 <r, s>, [word];", "b32 b32",
            "b16 b16 b16 b16");
  forms.add("st.v4.b8 [word], <a, b, c, d>; ld.v2.s16 <r, s>, [word];", "b32 b32",
            "b16 b16 b16 b16");
  forms.add(
      ".reg .b128 t; mov.b128 t, <a, b>; st.relaxed.gpu.b128 [word], t; "
      "ld.acquire.gpu.b128 t, [word]; mov.b128 <r, s>, t;",
      "b64 b64", "b64 b64");
  forms.add(
      "st.v2.b64 [word], <a, b>; cp.async.ca.shared.global [cell], [word], 16, {0,5,12,16}; "
      "cp.async.wait_all; ld.shared.v2.b64 <r, s>, [cell];",
      "b64 b64", "b64 b64");
  forms.add(
      ".reg .b64 t; cvt.u64.u32 t, cell; cvta.shared.u64 t, t; "
      "isspacep.{global,shared,shared::cluster,local,const} r, t;",
      "pred", "b32");
  forms.add("isspacep.{global,shared,shared::cluster,local,const} r, word;", "pred", "b32");
  forms.add(
      ".reg .b64 t; mbarrier.init.shared.b64 [cell], 2; mbarrier.arrive.shared.b64 t, [cell]; "
      "@a mbarrier.{arrive,arrive_drop}.shared.b64 _, [cell]; "
      "mbarrier.test_wait.shared.b64 r, [cell], t; "
      "mbarrier.test_wait.parity.shared.b64 s, [cell], 0; mbarrier.inval.shared.b64 [cell];",
      "pred pred", "pred");
}

void add_collectives(Forms& forms) {
  forms.add("shfl.sync.{up,down,bfly,idx}.b32 r|s, a, b, {0,31,0x1000,0x101f,0x181f,7}, -1;",
            "b32 pred", "b32 shift");
  forms.add("vote.sync.{all,any,uni}.pred r, {,!}a, -1;", "pred", "mostly_same_pred");
  forms.add("vote.sync.ballot.b32 r, {,!}a, -1;", "b32", "pred");
  const Each wide{forms, "32 64"};
  wide("match.any.sync.b# r, a, -1;", "b32", "b#");
  wide("match.all.sync.b# r|s, a, -1;", "b32 pred", "mostly_same_b#");
  forms.add("redux.sync.{add.s,add.u,min.s,min.u,max.s,max.u,and.b,or.b,xor.b}32 r, a, -1;", "b32",
            "mostly_same_b32");
  forms.add("vote.sync.ballot.b32 s, b, -1; @b redux.sync.add.s32 r, a, s;", "b32 b32", "b32 pred");
  forms.add("elect.sync r|s, -1;", "b32 pred", "b32");
  forms.add("bar.red.popc.u32 r, 0, {,!}a;", "b32", "pred");
  forms.add("bar.red.{and,or}.pred r, 1, 256, {,!}a;", "pred", "mostly_same_pred");
  forms.add("mov.u32 r, %{laneid,lanemask_eq,lanemask_le,lanemask_lt,lanemask_ge,lanemask_gt};",
            "b32", "b32");
  forms.add("mov.u32 r, %{tid,ntid,ctaid,nctaid,clusterid,nclusterid,cluster_ctaid}.{x,y};", "b32",
            "b32");
}

}  // namespace

void Forms::add(const std::string& pattern, const std::string& results, const std::string& sources,
                Tolerance tolerance) {
  if (const std::size_t open = pattern.find('{'); open != std::string::npos) {
    const std::size_t close = pattern.find('}', open);
    for (std::size_t start = open + 1, end = 0; start <= close; start = end + 1) {
      end = pattern.find_first_of(",}", start);
      add(pattern.substr(0, open) + pattern.substr(start, end - start) + pattern.substr(close + 1),
          results, sources, tolerance);
    }
    return;
  }

  Form form{pattern, words_of(results), words_of(sources), tolerance};
  std::ranges::replace(form.text, '<', '{');
  std::ranges::replace(form.text, '>', '}');
  if (!form.text.ends_with(';')) {
    form.text += std::string(" r, a, b, c, d").substr(0, 2 + 3 * form.sources.size()) + ";";
  }
  form.name = form.text;
  list_.push_back(std::move(form));
}

std::vector<Form> all_forms() {
  Forms forms;
  add_integers(forms);
  add_bits(forms);
  add_floats(forms);
  add_approximations(forms);
  add_conversions(forms);
  add_memory(forms);
  add_collectives(forms);
  std::vector<Form> all = forms.list();
  std::ranges::copy(matrix_forms(), std::back_inserter(all));
  return all;
}

}  // namespace synclab::agreement
