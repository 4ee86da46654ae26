#include "checker/ptx/program.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "checker/ptx/body.hpp"
#include "checker/ptx/module.hpp"
#include "checker/ptx/source_lines.hpp"
#include "checker/ptx/symbols.hpp"

namespace synclab::checker {

class Program::Linker {
 public:
  explicit Linker(std::vector<std::string> library_folders) : lines_(std::move(library_folders)) {}

  void add(std::vector<std::string> texts) {
    for (std::string& text : texts) {
      modules_.push_back(ptx::index_module(texts_.emplace_back(std::move(text))));
      // Now, so that the copies of a fork server need not ask the file system again.
      for (const auto& [number, file] : modules_.back().files) lines_.look_up(file);
    }
    symbols_.link_new_modules();
    decoded_.resize(symbols_.functions().size());
  }

  const ptx::DecodedFunction& decoded(FunctionId id) {
    const auto index = static_cast<std::size_t>(id);
    if (!decoded_.at(index)) {
      const ptx::Module& module = modules_[symbols_.functions()[index].module];
      decoded_[index] = std::make_unique<ptx::DecodedFunction>(
          ptx::decode_function(id, module, symbols_, lines_));
    }
    return *decoded_[index];
  }

  [[nodiscard]] unsigned module_count() const { return static_cast<unsigned>(modules_.size()); }
  [[nodiscard]] const ptx::Symbols& symbols() const { return symbols_; }
  ptx::LineTable& lines() { return lines_; }

 private:
  std::deque<std::string> texts_;
  std::deque<ptx::Module> modules_;
  ptx::Symbols symbols_{modules_};
  ptx::LineTable lines_;
  std::vector<std::unique_ptr<ptx::DecodedFunction>> decoded_;
};

Program::Program(std::vector<std::string> ptx_texts, std::vector<std::string> library_folders)
    : linker_(std::make_unique<Linker>(std::move(library_folders))) {
  add_modules(std::move(ptx_texts));
}

Program::Program(Program&& other) noexcept = default;
Program::~Program() = default;

void Program::add_modules(std::vector<std::string> ptx_texts) {
  linker_->add(std::move(ptx_texts));
}

unsigned Program::module_count() const { return linker_->module_count(); }

std::optional<FunctionId> Program::find_function(std::string_view name, unsigned module) const {
  auto entry = linker_->symbols().find(name, module);
  for (unsigned other = 0; !entry && other < linker_->module_count(); ++other) {
    entry = linker_->symbols().find(name, other);
  }
  if (!entry || entry->sort != ptx::Symbols::Entry::Sort::function) return std::nullopt;
  return FunctionId{entry->index};
}

std::optional<FunctionId> Program::function_at(Address address) const {
  const Address index = address - function_window;
  if (index >= linker_->symbols().functions().size()) return std::nullopt;
  return static_cast<FunctionId>(index);
}

const Function& Program::function(FunctionId id) { return linker_->decoded(id).function; }

std::vector<SharedVariable> Program::shared_variables(FunctionId kernel) {
  const std::vector<ptx::LinkedFunction>& functions = linker_->symbols().functions();
  std::vector<bool> seen(functions.size());
  std::vector<FunctionId> pending;
  const auto reach = [&](FunctionId id) {
    const auto index = static_cast<std::size_t>(id);
    if (!seen.at(index)) pending.push_back(id);
    seen[index] = true;
  };
  const auto reach_every_device_function = [&] {
    for (std::uint32_t index = 0; index < functions.size(); ++index) {
      if (!functions[index].source->is_kernel) reach(FunctionId{index});
    }
  };

  std::map<unsigned, SharedVariable> by_index;
  for (reach(kernel); !pending.empty();) {
    const ptx::DecodedFunction& decoded = linker_->decoded(pending.back());
    pending.pop_back();
    for (const SharedVariable& variable : decoded.shared) by_index[variable.index] = variable;
    for (const Call& call : decoded.function.calls) {
      if (call.callee) {
        reach(*call.callee);
      } else {
        reach_every_device_function();
      }
    }
  }

  std::vector<SharedVariable> variables;
  variables.reserve(by_index.size());
  for (auto& [index, variable] : by_index) variables.push_back(std::move(variable));
  return variables;
}

bool Program::calls(FunctionId kernel, std::string_view name) {
  std::vector<FunctionId> reached{kernel};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const Function& caller = function(reached[next]);
    if (caller.is_external && caller.name.starts_with(name)) return true;
    for (const Call& call : caller.calls) {
      if (call.callee && std::ranges::count(reached, *call.callee) == 0)
        reached.push_back(*call.callee);
    }
  }
  return false;
}

const std::vector<Variable>& Program::variables() const { return linker_->symbols().variables(); }

const std::vector<SourceLine>& Program::lines() const { return linker_->lines().lines(); }

std::uint32_t Program::line_within(std::uint32_t line, std::uint32_t call) {
  return linker_->lines().within(line, call);
}

const std::vector<std::uint32_t>& Program::lines_within(const Function& callee,
                                                        std::uint32_t call) {
  return linker_->lines().within(callee, call);
}

}  // namespace synclab::checker
