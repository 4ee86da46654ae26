// The virtual device against the results that tests/agreement/record.sh took from a GPU.
#include <array>
#include <cstring>
#include <span>

#include "agreement/kernels.hpp"
#include "agreement/records.hpp"
#include "checker/explore/virtual_device.hpp"
#include "checker/machine/stop.hpp"
#include "report/wording.hpp"
#include "support/catch.hpp"
#include "support/support.hpp"

namespace synclab::agreement {
namespace {

using namespace checker;

Records recorded() {
  return Records(test::read_file(test::source_dir() / "tests/agreement/sm_90.txt"));
}

Words run_form(VirtualDevice& device, const Form& form, const std::string& name) {
  const Words sources = sources_of(form);
  Words results(std::size_t{form.cases()} * results_per_case);
  const auto allocate = [&](std::size_t bytes) {
    return &device.memory().allocate(bytes, MemoryKind::device, {});
  };
  const std::array buffers = {allocate(8 * sources.size()), allocate(8 * results.size()),
                              allocate(std::size_t{form.cases()} * scratch_bytes_per_case)};
  std::memcpy(buffers[0]->bytes, sources.data(), buffers[0]->size);

  KernelLaunch launch;
  launch.kernel = device.program().find_function(name).value();
  launch.grid[0] = form.cases() / block_threads;
  launch.block[0] = block_threads;
  for (const Allocation* buffer : buffers) {
    const auto address = std::as_bytes(std::span(&buffer->address, 1));
    launch.parameters.insert(launch.parameters.end(), address.begin(), address.end());
  }
  try {
    device.submit({launch});
    device.wait_for_all({});
  } catch (const Stop& stop) {
    FAIL(form.name << ": " << word(stop.finding).message);
  }

  std::memcpy(results.data(), buffers[1]->bytes, buffers[1]->size);
  for (Allocation* buffer : buffers) device.free(*buffer, {});
  return results;
}

TEST_CASE("every instruction gives the results that a GPU gave") {
  const std::vector<Form> forms = all_forms();
  const test::ScratchFolder folder;
  Request request;
  request.ptx_files = {folder / "forms.ptx"};
  request.resource_usage_file = folder / "usage";
  std::string usage;
  for (std::size_t index = 0; index < forms.size(); ++index)
    usage += "Function properties for '" + kernel_name(index) + "'\nUsed 32 registers\n";
  test::write_file(request.resource_usage_file, usage);
  test::write_file(request.ptx_files[0], module_text(forms));
  VirtualDevice device(
      request, fair_seed,
      {.calls_to = [](HostSite) { return std::vector<StackFrame>(); }, .on_new_finding = [] {}});

  const Records records = recorded();
  for (std::size_t index = 0; index < forms.size(); ++index) {
    const Words results = run_form(device, forms[index], kernel_name(index));
    const std::string disagreement = records.disagreement(forms[index], results);
    INFO(forms[index].name << ": " << disagreement);
    CHECK(disagreement.empty());
  }
  CHECK(device.result().findings.empty());
}

TEST_CASE("a record tells one wrong bit, and an approximation just past its bound") {
  Forms forms;
  forms.add("add.f32", "f32", "f32 f32");
  forms.add("ex2.approx.f32", "f32", "f32", {2});
  for (const Form& form : forms.list()) {
    Words results(std::size_t{form.cases()} * results_per_case, 0x3f80'0000);
    const Records records(std::string(record_header) + "\n" + record_line(form, results));
    results[100] += form.is_approximate() ? 2 : 0;
    CHECK(records.disagreement(form, results).empty());
    results[100] += 1;
    CHECK_FALSE(records.disagreement(form, results).empty());
  }
}

}  // namespace
}  // namespace synclab::agreement
