#include "checker/explore/pick_follower.hpp"

#include "checker/detect/race_findings.hpp"
#include "checker/detect/shadow.hpp"
#include "checker/explore/list_chooser.hpp"
#include "checker/explore/search_chooser.hpp"

namespace synclab::checker {
namespace {

constexpr std::uint16_t exact_readers = 8192;

class ListFollower final : public PickFollower {
 public:
  ListFollower(const Request& request, Machine& machine, const RaceFindings& findings)
      : chooser_(request, machine, [&findings] { return !findings.races().empty(); }) {}

  Chooser& chooser() override { return chooser_; }
  void add_to(ScheduleResult& result) override { result.board = chooser_.board(); }

 private:
  ListChooser chooser_;
};

class SearchFollower final : public PickFollower {
 public:
  SearchFollower(const Request& request, Machine& machine, HappensBefore& order,
                 const StaleReads& stale_reads)
      : stale_reads_(stale_reads),
        gaps_(order, machine.names, machine.tasks),
        chooser_(request.search, machine, order, stale_reads, gaps_) {
    machine.observers.add(gaps_);
    machine.observers.add_for_accesses(gaps_);
  }

  Chooser& chooser() override { return chooser_; }
  void note_gap(Rule rule) override { gaps_.note(rule); }

  void add_to(ScheduleResult& result) override {
    if (OlderReads::has_forgotten || stale_reads_.has_forgotten()) gaps_.note(Rule::search_history);
    result.trace = chooser_.trace();
    result.gaps = gaps_.gaps();
  }

 private:
  const StaleReads& stale_reads_;
  SearchGaps gaps_;
  SearchChooser chooser_;
};

}  // namespace

std::unique_ptr<PickFollower> follow_picks(const Request& request, Machine& machine,
                                           HappensBefore& order, const StaleReads& stale_reads,
                                           const RaceFindings& findings) {
  OlderReads::capacity = exact_readers;
  if (request.driver == Driver::search)
    return std::make_unique<SearchFollower>(request, machine, order, stale_reads);
  return std::make_unique<ListFollower>(request, machine, findings);
}

}  // namespace synclab::checker
