// The forms of PTX instructions on which the checker is compared with a GPU.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace synclab::agreement {

// How far an approximate instruction may be from the correctly rounded result.
struct Tolerance {
  double ulps = 0;
  double absolute = 0;
};

// The text reads registers a, b, c and d and writes r and s. `word` and `cell` hold the addresses
// of 32 bytes of global and of shared memory that are the thread's own.
struct Form {
  std::string text;
  std::vector<std::string> results;  // the domains of r and s, as in values.hpp
  std::vector<std::string> sources;  // those of a, b, c and d
  Tolerance tolerance;
  std::string name = text;

  [[nodiscard]] bool is_approximate() const { return tolerance.ulps > 0; }
  [[nodiscard]] unsigned cases() const { return is_approximate() ? 256 : 1024; }
};

class Forms {
 public:
  // `{x,y}` in the pattern makes one form for each alternative, and `<` and `>` stand for PTX's own
  // braces. A bare mnemonic gets its operands in order. Domains are separated by spaces.
  void add(const std::string& pattern, const std::string& results, const std::string& sources,
           Tolerance tolerance = {});
  [[nodiscard]] const std::vector<Form>& list() const { return list_; }

 private:
  std::vector<Form> list_;
};

std::vector<Form> all_forms();

}  // namespace synclab::agreement
