// list, start, run, occupancy and doctor as a user meets them, on a mock GPU.
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/mock_course.hpp"

namespace synclab::test {
namespace {

void expect_refusal(const RunResult& result, int status, const std::string& message) {
  CHECK(result.status == status);
  CHECK_THAT(result.err, contains(message));
}

}  // namespace

TEST_CASE_METHOD(MockCourse, "list gives each lab's files as JSON") {
  const auto lab = nlohmann::json::parse(synclab({"list", "--json"}).out).at("labs").at(0);
  CHECK(lab["id"] == "07");
  CHECK(lab["name"] == "07-mock");
  CHECK(lab["title"] == "Mock lab");
  CHECK(lab["lab"] == "labs/07-mock/lab.cu");
  CHECK(lab["solutions"] == nlohmann::json::array({"solutions/07-mock/fix.cu"}));
}

TEST_CASE_METHOD(MockCourse, "a lab is named by its number or its name or its path") {
  const std::string spelling =
      GENERATE("7", "07", "07-mock", "labs/07-mock/", "./labs/07-mock/lab.cu");
  CHECK(synclab({"start", spelling}).status == 0);
  CHECK(has("work/07-mock/lab.cu"));
}

TEST_CASE_METHOD(MockCourse, "a wrong call names its cause and exits 2") {
  expect_refusal(synclab({"run", "99"}), 2, "there is no lab '99'. The labs are 07");
  expect_refusal(synclab({"run"}), 2, "LAB is required");
  expect_refusal(synclab({"fly"}), 2, "there is no command 'fly'");
  expect_refusal(synclab({"run", "7", "--repeat", "0"}), 2, "--repeat takes a whole number from 1");
  expect_refusal(synclab({"run", "7", "--timeout", "nan"}), 2, "--timeout takes seconds");
  expect_refusal(synclab({"run", "7", "--device", "cpu"}), 2, "--device");
  expect_refusal(synclab({"occupancy", "--threads", "1025"}), 2, "from 1 to 1024");
  expect_refusal(synclab({"occupancy", "--threads", "1", "--arch", "sm_1"}), 2,
                 "takes sm_75 sm_80");
}

TEST_CASE_METHOD(MockCourse, "a word that the command does not take is named") {
  expect_refusal(synclab({"list", "--colour"}), 2, "list does not take '--colour'");
  expect_refusal(synclab({"list", "--js"}), 2, "list does not take '--js'");
  expect_refusal(synclab({"start", "7", "8"}), 2, "start does not take '8'");
  expect_refusal(synclab({"list", "--", "x"}), 2, "list takes nothing after --");
  expect_refusal(synclab({"list", "--json=perhaps"}), 2, "--json takes true or false");
  expect_refusal(synclab({"run", "7", "--repeat"}), 2, "--repeat needs a value");
  expect_refusal(synclab({"run", "7", "--sms", "1", "--sms", "2"}), 2, "given more than once");
  expect_refusal(synclab({"--json", "list"}), 2, "the command comes first");
}

TEST_CASE_METHOD(MockCourse, "help describes the commands and each one's options") {
  const std::string spelling = GENERATE("-h", "--help");
  CHECK_THAT(synclab({spelling}).out, contains("Usage: synclab COMMAND") && contains("  grade  "));
  const RunResult help = synclab({"run", "--colour", spelling});
  CHECK(help.status == 0);
  CHECK_THAT(help.out, contains("Usage: synclab run [OPTIONS] LAB\n") &&
                           contains("--device auto|gpu|virtual"));
}

TEST_CASE_METHOD(MockCourse, "a lab description may have a BOM but not another format") {
  edit_description("{", "\xEF\xBB\xBF{\r\n");
  CHECK(synclab({"list"}).status == 0);
  edit_description("\"format\": 1", "\"format\": 2");
  expect_refusal(synclab({"list"}), 2, "labs/07-mock/lab.json: it has format 2");
}

TEST_CASE_METHOD(MockCourse, "start never overwrites the learner's file") {
  write("work/07-mock/lab.cu", "mine");
  CHECK(synclab({"start", "7"}).status == 0);
  CHECK(read_file(folder / "work/07-mock/lab.cu") == "mine");
}

TEST_CASE_METHOD(MockCourse, "start leaves no half of a file when the disk is full") {
  write_lab(std::string(5000, '#'));
  expect_refusal(shell("ulimit -f 1; \"$0\" start 7"), 3, "cannot write work/07-mock/lab.cu");
  CHECK(std::filesystem::is_empty(folder / "work/07-mock"));
}

TEST_CASE_METHOD(MockCourse, "run shows the fault and its reason and the solution") {
  const RunResult result = synclab({"run", "7"});
  CHECK(result.status == 0);
  CHECK_THAT(result.out, contains("Mock GPU (sm_90, 10 SMs)"));
  CHECK_THAT(result.out, contains("  deadlock: mock trial\n\nWhy: The reason."));
  CHECK_THAT(result.out, contains("solutions/07-mock/fix.cu\n  ok: mock trial"));
}

TEST_CASE_METHOD(MockCourse, "run fails when the faulty program does not do what the lesson says") {
  write_lab(GENERATE("trial ok", "trial wrong-result; exit 1", "exit 1"));
  CHECK(synclab({"run", "7"}).status == 1);
}

TEST_CASE_METHOD(MockCourse, "run accepts only a solution that the harness verified") {
  write_solution(
      GENERATE("echo ok", "trial wrong-result", "trial ok; exit 1", "trial ok; kill -SEGV $$"));
  CHECK(synclab({"run", "7"}).status == 1);
}

TEST_CASE_METHOD(MockCourse, "run says so when a fault hides") {
  edit_description("\"fails\"", "\"hides\"");
  write_lab("[ -z \"$SYNCLAB_SCHEDULE\" ] || trial deadlock not-resident; trial ok");
  const RunResult result = synclab({"run", "7"});
  CHECK(result.status == 0);
  CHECK_THAT(result.out, contains("wrong all the same") && contains("What CUDA allows"));
}

TEST_CASE_METHOD(MockCourse, "a lab for two GPUs runs on them or else in the checker") {
  edit_description(R"("rdc": false)", R"("rdc": false, "devices": 2)");
  edit_description("\"fails\"", "\"untried\"");
  write_lab("[ -z \"$SYNCLAB_SCHEDULE\" ] || trial deadlock not-resident; trial ok");
  const RunResult alone = synclab({"run", "7"});
  CHECK(alone.status == 0);
  CHECK_THAT(alone.out, contains("No GPU to use: this lab needs 2 GPUs with peer access, and the "
                                 "Mock GPU has no peer.\nDevice: the checker's"));
  set("MOCK_PEERS", "1");
  const RunResult paired = synclab({"run", "7"});
  CHECK(paired.status == 0);
  CHECK_THAT(paired.out, contains("Device: Mock GPU") && contains("It passed. It is wrong") &&
                             contains("What CUDA allows"));
}

TEST_CASE_METHOD(MockCourse, "run counts every repeat") {
  write_lab("for i in $(seq \"$2\"); do trial deadlock; done; exit 1");
  CHECK(synclab({"run", "7", "--repeat", "3"}).status == 1);
  write_solution("for i in $(seq \"$2\"); do trial ok; done");
  CHECK(synclab({"run", "7", "--repeat", "3"}).status == 0);
}

TEST_CASE_METHOD(MockCourse, "run stops a program at the time limit") {
  write_solution("sleep 100");
  const RunResult result = synclab({"run", "7", "--timeout", "0.5"});
  CHECK(result.status == 1);
  CHECK_THAT(result.out, contains("time limit of 0.5 s; --timeout raises it"));
}

TEST_CASE_METHOD(MockCourse, "the faulty program of a checker-only lab never reaches the GPU") {
  edit_description("\"fails\"", "\"checker-only\"");
  write_lab("[ -n \"$SYNCLAB_SCHEDULE\" ] || touch \"$SYNCLAB_COURSE/ran\"");
  (void)synclab({"run", "7", "--device", GENERATE("auto", "gpu")});
  CHECK_FALSE(has("ran"));
}

TEST_CASE_METHOD(MockCourse, "run names what keeps it off the GPU") {
  const auto [variable, value, message] = GENERATE(table<std::string, std::string, std::string>({
      {"MOCK_INIT", "100", "the NVIDIA driver sees no GPU"},
      {"MOCK_SM", "75", "needs sm_80 or newer, and the Mock GPU is sm_75"},
      {"MOCK_DRIVER", "12080", "toolkit (CUDA 13.0) is newer than the driver (CUDA 12.8)"},
      {"MOCK_TOOLKIT", "12.3", "lab 07 needs CUDA 12.4 or newer"},
      {"CUDACXX", "/no/nvcc", "CUDACXX is set to /no/nvcc"},
  }));
  set("MOCK_TOOLKIT", "13.0");
  set(variable, value);
  expect_refusal(synclab({"run", "7", "--device", "gpu"}), 3, message);
}

TEST_CASE_METHOD(MockCourse, "run reports a compile error and a missing file") {
  write_lab("#error");
  expect_refusal(synclab({"run", "7"}), 2, "lab.cu(3): error: mock compile error");
  std::filesystem::remove(folder / "labs/07-mock/lab.cu");
  expect_refusal(synclab({"run", "7"}), 2, "cannot read labs/07-mock/lab.cu: No such file");
}

TEST_CASE_METHOD(MockCourse, "Ctrl-C stops the program and removes its temporary files") {
  write_lab("echo $$ > pid; mv pid started; sleep 100");
  const RunResult result = shell(R"("$0" run 7 & until [ -e started ]; do sleep 0.02; done
      kill -INT $!; wait $!; echo "status $?"; kill -0 $(cat started) || echo gone)");
  CHECK_THAT(result.out, contains("status 130\ngone"));
  CHECK(std::filesystem::is_empty(folder / "cache/v2/scratch"));
}

TEST_CASE_METHOD(MockCourse, "a program does not outlive a synclab that was killed outright") {
  write_lab("echo $$ > pid; mv pid started; sleep 1000");
  CHECK(shell(R"("$0" run 7 & until [ -e started ]; do sleep 0.02; done; kill -KILL $!
      for i in $(seq 1000); do kill -0 $(cat started) || exit 0; sleep 0.02; done; exit 1)")
            .status == 0);
}

TEST_CASE_METHOD(MockCourse, "two commands can fill one cache at once") {
  CHECK(shell(R"("$0" run 7 & "$0" run 7 && wait $!)").status == 0);
}

TEST_CASE_METHOD(MockCourse, "occupancy needs no GPU") {
  remove_gpu();
  CHECK_THAT(synclab({"occupancy", "--threads", "256"}).out, contains("132 SMs x 8 = 1056 blocks"));
  CHECK_THAT(synclab({"occupancy", "--arch", "sm_75", "--threads", "32", "--sms", "2"}).out,
             contains("16 blocks (limit: blocks per SM)\n  capacity  2 SMs x 16 = 32 blocks"));
  CHECK_THAT(synclab({"occupancy", "--arch", "8.6", "--threads", "64", "--shared", "40000"}).out,
             contains("2 blocks (limit: shared memory)"));
  CHECK_THAT(synclab({"occupancy", "--threads", "1024", "--registers", "65"}).out,
             contains("not even one block fits"));
}

TEST_CASE_METHOD(MockCourse, "occupancy of a lab uses the compiler's figures and this GPU") {
  const RunResult result = synclab({"occupancy", "7"});
  CHECK_THAT(result.out, contains("256 threads, 64 registers each, 128 bytes"));
  CHECK_THAT(result.out, contains("4 blocks (limit: registers)\n  capacity  10 SMs x 4 = 40"));
}

TEST_CASE_METHOD(MockCourse, "doctor names the toolkit and the driver and the state of the GPU") {
  set("MOCK_TOOLKIT", "13.0");
  set("MOCK_WATCHDOG", "1");
  set("MOCK_MPS", "1");
  const RunResult result = synclab({"doctor"});
  CHECK(result.status == 0);
  for (const char* row : {"toolkit   CUDA 13.0", "driver    supports CUDA 13.0",
                          "GPU       Mock GPU, sm_90, 10 SMs", "watchdog  on", "MPS       on"}) {
    CHECK_THAT(result.out, contains(row));
  }
}

TEST_CASE_METHOD(MockCourse, "doctor notices a toolkit that is newer than its driver") {
  set("MOCK_TOOLKIT", "13.0");
  set("MOCK_DRIVER", "12040");
  CHECK(synclab({"doctor"}).status == 3);
  set("MOCK_TOOLKIT", "12.8");
  const RunResult result = synclab({"doctor"});
  CHECK(result.status == 0);
  CHECK_THAT(result.out, contains("newer than the driver"));
}

}  // namespace synclab::test
