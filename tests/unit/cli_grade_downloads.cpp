// grade on what schools' systems export, and the way back into their gradebooks.
#include "grading/archive.hpp"
#include "grading/copies.hpp"
#include "support/classroom.hpp"
#include "support/text.hpp"

namespace synclab::test {
namespace {

namespace fs = std::filesystem;
using Files = std::map<std::string, std::string>;

std::string zipped(const Files& files) {
#ifndef SYNCLAB_HAS_LIBARCHIVE
  skip("this build has no libarchive");
#endif
  std::map<std::string, PackedFile> packed;
  for (const auto& [path, content] : files) packed[path] = {content};
  return make_zip(packed);
}

struct School : Classroom {
  // Grades the files as a folder and as a zip file, which must agree.
  void grade_both_ways(const Files& files, const Strings& words = {"--labs", "7"}) const {
    for (const auto& [path, content] : files) write("class/" + path, content);
    write("class.zip", zipped(files));
    grade_download("class", words, "from-folder");
    grade_download("class.zip", words);
    CHECK(read("from-folder/grades.csv") == read("out/grades.csv"));
  }

  void grade_download(const std::string& download, Strings words,
                      const std::string& out = "out") const {
    words.insert(words.begin(), {"grade", download, "--no-sandbox", "--out", out});
    const RunResult result = synclab(words);
    INFO(result.out << result.err);
    REQUIRE(result.status == 0);
  }

  [[nodiscard]] std::string import_for(const std::string& roster, Strings words = {}) const {
#ifndef SYNCLAB_HAS_LIBCSV
    skip("this build has no libcsv");
#endif
    write("roster.csv", roster);
    words.insert(words.end(), {"--labs", "7", "--roster", "roster.csv"});
    grade_download("class", words);
    return read("out/import.csv");
  }

  void expect_in_review(const Strings& parts) const {
    for (const std::string& part : parts) CHECK_THAT(read("out/review.txt"), contains(part));
  }

  const std::string wrong = "exit 1\n";
};

}  // namespace

TEST_CASE_METHOD(School, "Canvas's download is sorted by student, and a later upload counts") {
  grade_both_ways({{"aone_101_999_lab.cu", wrong},
                   {"aone_101_1001_lab-1.cu", right},
                   {"btwo_LATE_102_902_lab.cu", right},
                   {"cthree_103_text.html", "<p>see my repository</p>"},
                   {"dfour_104_904_work-2.zip", zipped({{"work/07-mock/lab.cu", right}})},
                   {"lee_105_905_hw3.cu", right},
                   {"lee_106_906_hw3.cu", wrong},
                   {"müller_107_907_hw.cpp", right + "# solve\n"},
                   {"müller_107_908_report.pdf", std::string("%PDF\0", 5)},
                   {"LATE_anon_x7Yz1_909_lab.cu", right},
                   {"notes.txt", "mine"}});
  CHECK(read("out/grades.csv") ==
        "student,07,total\nanon_x7Yz1,10,10\naone,10,10\nbtwo,10,10\ncthree,0,0\ndfour,10,10\n"
        "lee (105),10,10\nlee (106),0,0\nmüller,10,10\n");
  expect_in_review({"aone: lab.cu was passed over: lab-1.cu was uploaded later",
                    "btwo: was late; no penalty", "cthree: no answer to any lab",
                    "typed in is not graded", "notes.txt is in no student's folder"});
}

TEST_CASE_METHOD(School, "Canvas's count of uploads is not taken for a lab's number") {
  fs::copy(folder / "labs/07-mock", folder / "labs/01-other");
  grade_both_ways({{"a_1_11_lab-1.cu", "# Lab 07: a mock\n" + right},
                   {"b_2_12_lab-1.cu", right},
                   {"b_2_13_lab-7.cu", right},
                   {"c_3_14_7-1.cu", right}},
                  {});
  CHECK(read("out/grades.csv") == "student,01,07,total\na,0,10,10\nb,10,10,20\nc,0,10,10\n");
}

TEST_CASE_METHOD(School, "Moodle's folders for one student are one student") {
  grade_both_ways({{"A One_101_assignsubmission_file/lab.cu", right},
                   {"A One_101_assignsubmission_onlinetext/onlinetext.html", "<p>Done</p>"},
                   {"B Two_102_assignsubmission_file_/work.zip",
                    zipped({{"hw.cu", right}, {"__MACOSX/._hw.cu", wrong}})},
                   {"C Three_103_assignsubmission_file_lab7.cu", right},
                   {". Mononym_104_assignsubmission_file/lab7.cu", right},
                   {"D Four_105_assignsubmission_onlinetext/onlinetext.html", right}});
  CHECK(read("out/grades.csv") ==
        "student,07,total\nA One,10,10\nB Two,10,10\nC Three,10,10\nD Four,0,0\nMononym,10,10\n");
  expect_in_review({"D Four: no answer to any lab"});
}

TEST_CASE_METHOD(School,
                 "In a cloned handout the answer is in work/, or is the lab that was edited") {
  Files files;
  for (const std::string account : {"ann", "an-b", "any"}) {
    const std::string clone = "hw-4-submissions/hw-4-" + account;
    files[clone + "/synclab"] = "";
    files[clone + "/tests/lab7.cu"] = wrong;
    files[clone + "/labs/07-mock/lab.cu"] = account == "an-b" ? right : read("labs/07-mock/lab.cu");
  }
  files["hw-4-submissions/hw-4-ann/work/07-mock/lab.cu"] = right;
  grade_both_ways(files);
  CHECK(read("out/grades.csv") ==
        "student,07,total\nhw-4-an-b,10,10\nhw-4-ann,10,10\nhw-4-any,0,0\n");
  expect_in_review({"hw-4-an-b: labs/07-mock/lab.cu was judged", "hw-4-any: no answer"});
  CHECK(import_for("identifier,github_username\nAnn,ann\nBo,an-b\nCy,b\n") ==
        "identifier,github_username,synclab\nAnn,ann,10\nBo,an-b,10\nCy,b,\n");
}

TEST_CASE_METHOD(School, "Whoever handed something in and gets nothing is in the review") {
  fs::copy(folder / "labs/07-mock", folder / "labs/03-other");
  grade_both_ways({{"misnamed/hw3.cu", right},
                   {"other lab/lab3.cu", wrong},
                   {"two files/a.cu", right},
                   {"two files/b.cu", wrong},
                   {"empty/a.cu", ""},
                   {"picture/a.png", std::string("PNG\0", 4)},
                   {"unpacked/lab7.cu", right},
                   {"unpacked/old.zip", zipped({{"lab7.cu", wrong}})}});
  CHECK(outcome("misnamed") == "ok");
  CHECK(outcome("unpacked") == "ok");
  expect_in_review({"other lab: lab3.cu was judged as lab 07", "two files: no answer",
                    "empty, lab 07: empty", "picture, lab 07: unreadable",
                    "old.zip/lab7.cu was passed over"});
  CHECK_THAT(read("out/review.txt"), !contains("misnamed:"));

  grade_download("class", {"--labs", "3,7"});
  expect_in_review({"two files: a.cu was passed over"});
}

TEST_CASE_METHOD(School, "A bad archive is refused for its student alone") {
  const std::string good = zipped({{"lab7.cu", right}});
  std::string flipped = good;
  flipped[good.find("PK\x01\x02") - 30] ^= 0x55;
  // Both of a zip file's headers state a member's size.
  std::string huge = good;
  for (const std::size_t size_at : {std::size_t{22}, good.find("PK\x01\x02") + 24})
    huge.replace(size_at, 4, "\xff\xff\xff\x7f");
  Files wordy;
  for (int i = 0; i < 33; ++i) wordy[std::to_string(i)] = std::string(1 << 20, 'a');

  const std::map<std::string, std::pair<std::string, std::string>> cases{
      {"absolute", {zipped({{(folder / "escaped/lab7.cu").string(), right}}), "leaves its folder"}},
      {"climbing", {zipped({{"../../escaped/lab7.cu", right}}), "leaves its folder"}},
      {"cut", {good.substr(0, good.size() - 30), "damaged"}},
      {"deep", {zipped({{"b.zip", zipped({{"c.zip", good}})}}), "nested too deep"}},
      {"flipped", {flipped, "damaged"}},
      {"huge", {huge, "more than 256 MiB"}},
      {"wordy", {zipped(wordy), "32 MiB of text"}}};
  Files files{{"nested/work.zip", zipped({{"inner.zip", good}})}};
  for (const auto& [student, archive] : cases) files[student + "/work.zip"] = archive.first;
  grade_both_ways(files);

  CHECK(outcome("nested") == "ok");
  for (const auto& [student, archive] : cases) {
    for (const std::string out : {"out", "from-folder"}) {
      INFO(student << " in " << out);
      CHECK(outcome_in(folder / out, student) == "unreadable");
      CHECK_THAT(read(fs::path(out) / "students" / student / "feedback.txt"),
                 contains(archive.second));
    }
  }
  CHECK_FALSE(has("escaped"));
}

TEST_CASE_METHOD(School, "A fault in the class's own zip file costs one student, or stops it all") {
  std::string bytes =
      zipped({{"a/lab7.cu", right}, {"b/lab7.cu", right}, {"c/../../lab7.cu", right}});
  bytes[bytes.find("PK\x03\x04", 4) - 30] ^= 0x55;
  write("class.zip", bytes);
  grade_download("class.zip", {});
  CHECK(outcome("a") == "unreadable");
  CHECK(outcome("b") == "ok");
  CHECK(outcome("c") == "unreadable");

  write("class.zip", bytes.substr(0, bytes.size() / 2));
  const RunResult refusal = synclab({"grade", "class.zip", "--out", "more"});
  CHECK(refusal.status == 2);
  CHECK_THAT(refusal.err, contains("cannot read class.zip: it is damaged"));
  CHECK_FALSE(has("more"));
}

TEST_CASE_METHOD(School,
                 "Canvas's gradebook comes back with one column filled, however it was saved") {
  for (const char* file :
       {"aone_101_1_a.cu", "btwo_LATE_102_2_a.cu", "excused_104_4_a.cu", "cthree_999_9_a.cu"})
    write(std::string("class/") + file, right);
  const auto gradebook = [](const char* grade) {
    return fmt::format(
        "Student,ID,SIS Login ID,Section,Quiz (5000),Lab 7 (5001),Current Score\n"
        ",,,,Manual Posting,,\n"
        "    Points Possible,,,,20.00,5.00,(read only)\n"
        "\"Öne, A\",101,a1,S1,8.5,{0},-1.5\n"
        "\"Two, B\",102,b2,S1,,{0},\n"
        "\"Three, C\",103,c3,S1,,3,\n"
        "Excused,104,e4,S1,,EX,\n",
        grade);
  };
  CHECK(import_for(gradebook("")) == gradebook("5"));
  expect_in_review({"Three, C: handed in nothing", "cthree: matches nobody", "btwo: was late",
                    "Excused: is excused"});

  CHECK(import_for("\xEF\xBB\xBF" + replace_all(gradebook(""), "\n", "\r\n")) ==
        "\xEF\xBB\xBF" + gradebook("5"));
  CHECK(import_for("Autumn term\n\n" + gradebook("") + ",,,,,,\n") == gradebook("5"));
  const std::string retyped =
      replace_all(replace_all(gradebook(""), "Points ", "Points\u00a0"), "101", "101.0");
  CHECK_THAT(import_for(retyped), contains("101.0,a1,S1,8.5,5,"));
  // Excel, where the comma is the decimal sign.
  std::string saved = replace_all(replace_all(gradebook(""), ",", ";"), "; A", ", A");
  for (const auto& [from, to] :
       Files{{"; B", ", B"}, {"; C", ", C"}, {".", ","}, {"\"", ""}, {"Ö", "\xD6"}})
    saved = replace_all(saved, from, to);
  CHECK(import_for(saved) == gradebook("5"));
  std::string utf16 = "\xFF\xFE";
  for (const char letter : replace_all(saved, ";", "\t")) utf16 += {letter, '\0'};
  CHECK(import_for(utf16) == gradebook("5"));

  CHECK_THAT(import_for(gradebook(""), {"--column", "quiz"}), contains("101,a1,S1,20,,"));
  CHECK_THAT(import_for(gradebook(""), {"--column", "Extra"}), contains("(read only),10\n"));
}

TEST_CASE_METHOD(School, "Moodle's worksheet is matched by number, and its gradebook by name") {
  write("class/A One_101_assignsubmission_file/a.cu", right);
  write("class/Lee Kim_102_assignsubmission_file/a.cu", right);
  write("class/Lee Kim_103_assignsubmission_file/a.cu", wrong);
  const auto worksheet = [](const char* right_grade, const char* wrong_grade) {
    return fmt::format(
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments\n"
        "Participant 101,A One,Submitted - 2 hours late,{0},100.00,-,\"Said \"\"so\"\"\nagain\"\n"
        "Participant 102,Lee Kim,Submitted,{0},100.00,-,\n"
        "Participant 103,Lee Kim,Submitted,{1},100.00,-,\n",
        right_grade, wrong_grade);
  };
  CHECK(import_for(worksheet("", "")) == worksheet("100", "0"));
  expect_in_review({"A One: Submitted - 2 hours late; no penalty"});

  CHECK(
      import_for("First name,Last name,Assignment: Lab 7 "
                 "(Real)\nA,One,-\nLee,Kim,-\nLee,Kim,-\n=1+1,X,-\n") ==
      "First name,Last name,Assignment: Lab 7 (Real)\nA,One,10\nLee,Kim,-\nLee,Kim,-\n'=1+1,X,-\n");
  expect_in_review({"Lee Kim (102): matches more than one row"});
}

TEST_CASE_METHOD(School, "A roster that cannot be used is refused before anything is judged") {
  hand_in("a", right);
  CHECK(import_for("Name\na\n") == "Name,synclab\na,10\n");
  for (const auto& [roster, cause] : Files{{std::string("PK\3\4\0", 5), "not a CSV file"},
                                           {"Name\n\"a\nb\n", "never closed"},
                                           {"x,y\n1,2\n", "no column that names students"},
                                           {"Student,ID\n", "lists no students"}}) {
    write("roster.csv", roster);
    const RunResult refusal = grade({"--roster", "roster.csv"}, "other");
    CHECK(refusal.status == 2);
    CHECK_THAT(refusal.err, contains(cause));
    CHECK_FALSE(has("other"));
  }
  CHECK_THAT(grade().out, contains("import.csv is from an earlier run"));
}

TEST_CASE("Copies are named only where the change from the lab is large") {
  const std::string starter = "int f() { return 0; }\n";
  std::string large = starter;
  for (int i = 0; i < 10; ++i) large += fmt::format("const char* word{} = \"a // b\";\n", i);
  const std::string disguised = "/* mine */" + replace_all(large, ";\n", " ; // note\n\n");
  using Groups = std::vector<std::vector<std::string>>;
  CHECK(find_copies(starter,
                    {{"a", large}, {"b", disguised}, {"c", replace_all(large, "// b", "// c")}}) ==
        Groups{{"a", "b"}});
  CHECK(find_copies(starter, {{"a", "int f() { return 1; }"}, {"b", "int f() { return 1; }"}})
            .empty());
  CHECK(find_copies(starter, {{"a", large, true}, {"b", large, true}}).empty());
}

TEST_CASE_METHOD(School, "The instructor is told of copies, and the students are not") {
  write_solution(right + right);
  hand_in("ann", right + right + "\n\n");
  hand_in("bo", right + " " + right);
  succeed();
  expect_in_review({"white space: ann, bo, the published solution fix.cu"});
  CHECK_THAT(read("out/students/ann/feedback.txt"), !contains("bo,"));
}

TEST_CASE_METHOD(School, "The autograder's scripts give Gradescope its results, in its layout") {
  CHECK_FALSE(zipped({}).empty());
  fs::create_directories(folder / "common/grading");
  fs::copy(source_dir() / "common/grading/gradescope", folder / "common/grading/gradescope");
  // In place of the entry script, which would build all of synclab again.
  write("synclab", fmt::format("SYNCLAB_COURSE=$(dirname \"$0\") exec {} \"$@\"\n",
                               shell_word((build_dir() / "bin/synclab").string())));
  REQUIRE(synclab({"autograder", "upload.zip", "--labs", "7"}).status == 0);
  CHECK(synclab({"autograder", "upload.zip"}).status == 2);
  visit_archive_file(folder / "upload.zip", [&](const ArchiveMember& member) {
    write("autograder/source/" + member.path, member.read_up_to(member.stated_size));
  });
  CHECK_FALSE(has("autograder/source/course/solutions"));
  fs::create_directory(folder / "autograder/results");
  fs::rename(folder / "autograder/source/run_autograder", folder / "autograder/run_autograder");
  set("AUTOGRADER", folder / "autograder");
  REQUIRE(shell("bash autograder/source/setup.sh").status == 0);

  for (const auto& [answer, score] : std::map<std::string, int>{{right, 10}, {wrong, 0}}) {
    write("autograder/submission/hw.cu", answer);
    const RunResult result = shell("bash autograder/run_autograder");
    INFO(result.out << result.err);
    REQUIRE(result.status == 0);
    CHECK(nlohmann::json::parse(read("autograder/results/results.json"))["score"] == score);
  }
}

}  // namespace synclab::test
