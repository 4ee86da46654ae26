// `synclab occupancy`: how many blocks fit, for a lab's kernels or for given numbers.
#include <fmt/core.h>

#include <synclab/harness/architectures.hpp>

#include "cli/commands.hpp"
#include "course/answer.hpp"
#include "driver/gpu_run.hpp"
#include "driver/kernel_name.hpp"
#include "findings/resource_usage.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace synclab::cli {
namespace {

constexpr int not_given = -1;
constexpr int default_architecture = 90;
constexpr int default_registers = 32;

struct Target {
  SmLimits sm;
  int sms = 0;  // 0 if unknown
  std::string description;
};

const Architecture& architecture_named(const std::string& spelling) {
  std::string digits =
      replace_all(replace_all(replace_all(spelling, "sm_", ""), "compute_", ""), ".", "");
  if (digits.ends_with('a') || digits.ends_with('f')) digits.pop_back();
  if (const Architecture* found = find_architecture(parse_integer(digits).value_or(0)))
    return *found;
  std::string known;
  for (const Architecture& architecture : architectures) {
    known += fmt::format(" sm_{}", architecture.sm.compute_capability);
  }
  throw Error(fmt::format("unknown architecture '{}'; --arch takes{}", spelling, known));
}

Target choose_target(const std::string& spelling, int sms) {
  const std::optional<Gpu> gpu = find_gpu().gpu;
  const int present = gpu ? gpu->compute_capability : default_architecture;
  const Architecture& architecture =
      architecture_named(spelling.empty() ? fmt::format("sm_{}", present) : spelling);
  if (sms != not_given) return {architecture.sm, sms, ""};
  if (gpu && present == architecture.sm.compute_capability) {
    return {architecture.sm, gpu->sms, ", this machine's " + gpu->name};
  }
  if (architecture.example_sms == 0) return {architecture.sm, 0, ""};
  return {
      architecture.sm, architecture.example_sms,
      fmt::format(", taking the {} as an example (see --arch and --sms)", architecture.example)};
}

void print_table(const Target& target, const std::string& name, const KernelUsage& usage,
                 int threads, std::size_t dynamic_shared_bytes) {
  const Occupancy occupancy = compute_occupancy(target.sm, usage, threads, dynamic_shared_bytes);
  const int blocks = occupancy.blocks_per_sm;
  fmt::print("{} on sm_{}{}\n", bold(name), target.sm.compute_capability, target.description);
  fmt::print("  block     {} threads, {} registers each, {} bytes of shared memory\n", threads,
             usage.registers, usage.static_shared_bytes + dynamic_shared_bytes);
  fmt::print("  per SM    {} block{} (limit: {})\n", blocks, blocks == 1 ? "" : "s",
             occupancy.limit);
  if (blocks == 0) {
    fmt::print("  capacity  0: not even one block fits, so the launch would be refused\n");
  } else if (target.sms == 0) {
    fmt::print("  capacity  {} x the number of SMs (give --sms)\n", blocks);
  } else {
    fmt::print("  capacity  {} SMs x {} = {} blocks\n", target.sms, blocks, target.sms * blocks);
  }
}

class OccupancyCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("LAB", lab_, lab_help);
    arguments.text("--arch", architecture_, "Such as sm_86 (default: this GPU's, else sm_90)");
    arguments.number("--sms", sms_, {1, 100'000}, "SMs in the GPU");
    arguments.number("--threads", threads_, {1, 1024}, "Threads per block");
    arguments.number("--registers", registers_, {1, 255},
                     "Registers per thread (default: the lab's, else 32)");
    arguments.number("--shared", shared_bytes_, {0, 1 << 30},
                     "Bytes of dynamic shared memory per block");
  }

  int run(const Paths& paths) override {
    if (lab_.empty() && threads_ == not_given) {
      throw Error("occupancy needs a lab, or numbers such as --threads 256 --registers 40");
    }
    const Target target = choose_target(architecture_, sms_);
    if (lab_.empty()) {
      print_kernel(target, {"a kernel"}, {"", default_registers});
    } else {
      print_lab(paths, find_lab(paths, lab_), target);
    }
    return exit_ok;
  }

 private:
  // Numbers on the command line replace the kernel's own, to answer "what if".
  void print_kernel(const Target& target, const LabKernel& kernel,
                    const KernelResources& used) const {
    print_table(target, kernel.name,
                {registers_ == not_given ? used.registers : registers_, used.static_shared_bytes,
                 used.barriers},
                threads_ == not_given ? kernel.threads : threads_,
                shared_bytes_ == not_given ? kernel.dynamic_shared_bytes
                                           : static_cast<std::size_t>(shared_bytes_));
  }

  void print_lab(const Paths& paths, const Lab& lab, const Target& target) const {
    const std::vector<KernelResources> compiled = measure(paths, lab, target.sm.compute_capability);
    for (const LabKernel& kernel : lab.kernels) {
      bool found = false;
      for (const KernelResources& used : compiled) {
        if (!is_kernel_named(used.symbol, kernel.name)) continue;
        print_kernel(target, kernel, used);
        found = true;
      }
      if (!found) {
        throw Error(fmt::format("{} has no kernel called {}, which lab.json lists",
                                display_path(lab.source), kernel.name));
      }
    }
  }

  // It is the hardware build that counts: the deadline in its waits costs registers.
  static std::vector<KernelResources> measure(const Paths& paths, const Lab& lab,
                                              int architecture) {
    if (architecture < lab.needs.gpu.compute_capability) {
      throw Error(fmt::format("lab {} needs sm_{} or newer, not sm_{}", lab.id,
                              lab.needs.gpu.compute_capability, architecture),
                  exit_no_answer);
    }
    const Compiler compiler{find_toolkit(), BuildCache(paths.cache)};
    require_toolkit(compiler.toolkit, lab);
    if (best_architecture(compiler.toolkit, architecture) != architecture) {
      throw Error(
          fmt::format("{} cannot compile for sm_{}", compiler.toolkit.nvcc.string(), architecture),
          exit_no_answer);
    }
    const ProgressLine progress("compiling " + display_path(lab.source));
    return parse_resource_usage(
        compile_for_gpu(compiler, lab_sources(paths, lab, lab.source), architecture).log,
        architecture);
  }

  std::string lab_;
  std::string architecture_;
  int sms_ = not_given;
  int threads_ = not_given;
  int registers_ = not_given;
  int shared_bytes_ = not_given;
};

}  // namespace

std::unique_ptr<Command> make_occupancy_command() { return std::make_unique<OccupancyCommand>(); }

}  // namespace synclab::cli
