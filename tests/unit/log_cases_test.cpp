#include "log_cases.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "base/lists.h"
#include "base/pattern.h"
#include "diagnose/judge.h"
#include "diagnose/log_finding.h"
#include "diagnose/pages.h"

namespace cudoctor {
namespace {

using testing::HasSubstr;
using testing::Not;

Findings explained(const std::string& text) {
  return judge_log(read_whole_log(text), nullptr);
}

std::set<std::string> rules_that_vote(const std::string& text) {
  const Log log = read_whole_log(text);
  const Diagnosis diagnosis = Diagnosis::of(Case::of(log, nullptr, nullptr));
  std::set<std::string> ids;
  for (const Ranked& ranked : diagnosis.ranked) {
    for (const Vote& vote : ranked.votes) {
      ids.insert(vote.rule->id);
    }
  }
  return ids;
}

std::string with_prefix(const std::string& text, const std::string& prefix) {
  std::string changed;
  for (const std::string_view line : split_lines(text)) {
    changed.append(prefix).append(line).append("\n");
  }
  return changed;
}

TEST(LogCases, EachGivesItsCauseAndAStep) {
  ASSERT_GT(all_log_cases().size(), 300U);
  for (const LogCase& each : all_log_cases()) {
    SCOPED_TRACE(each.folder + ": " + each.title);
    const Findings findings = explained(each.log);
    const std::string shown = shown_text(findings);
    EXPECT_EQ(root_cause_of(findings), each.cause) << shown;
    EXPECT_FALSE(any_where(findings, [](const Finding& finding) { return finding.fixes.empty(); })) << shown;
    for (const std::string& text : each.says) {
      EXPECT_THAT(shown, HasSubstr(text));
    }
    for (const std::string& text : each.never_says) {
      EXPECT_THAT(shown, Not(HasSubstr(text)));
    }
  }
}

TEST(LogCases, EveryRuleVotesOnItsHitsAndNotOnItsNearMisses) {
  std::set<std::string> exercised;
  for (const LogCase& each : all_log_cases()) {
    exercised.merge(rules_that_vote(each.log));
  }
  for (const auto& [id, cause] : built_in_rules().causes) {
    for (const Rule& rule : cause.rules) {
      const bool needs_a_machine = any_where(rule.when, [](const Condition& each) {
        return has(each.names, "no_driver_here") || has(each.names, "owner_of_other_pip");
      });
      EXPECT_TRUE(exercised.contains(rule.id) || needs_a_machine) << rule.id << " has no example";
      for (const std::string& hit : rule.hits) {
        EXPECT_TRUE(rules_that_vote(hit).contains(rule.id)) << rule.id << " misses: " << hit;
      }
      for (const std::string& miss : rule.near_misses) {
        EXPECT_FALSE(rules_that_vote(miss).contains(rule.id)) << rule.id << " takes: " << miss;
      }
    }
  }
}

TEST(LogCases, EveryCauseWithRulesHasAPageAndANearMiss) {
  for (const auto& entry : built_in_rules().causes) {
    const std::string& id = entry.first;
    EXPECT_TRUE(has(cause_ids(), id)) << id;
    EXPECT_TRUE(any_where(entry.second.rules, [](const Rule& each) { return !each.near_misses.empty(); }) ||
                any_where(all_log_cases(),
                          [&](const LogCase& each) { return each.folder == id && each.cause != id; }))
        << id;
  }
}

TEST(LogCases, ALogFromWindowsGetsStepsAndNoLinuxCommand) {
  static const Pattern of_linux(
      R"(cudoctor (run|install|use|check|gpus|inspect|wheel)|\bsudo\b|\bexport |\bunset |/usr/local)");
  for (const LogCase& each : all_log_cases()) {
    for (const Finding& finding : explained("C:\\Users\\me>run.bat\n" + each.log)) {
      for (const Fix& fix : contains(each.log, "WSL") ? Fixes() : finding.fixes) {
        EXPECT_FALSE(of_linux.found_in(fix.command()) || contains(fix.text, "cudoctor"))
            << each.title << ": " << fix.text << ": " << fix.command();
      }
      EXPECT_FALSE(finding.fixes.empty()) << each.folder << ": " << each.title;
    }
  }
}

TEST(LogCases, SurvivedErrorsAndPrefixesChangeNoAnswer) {
  const Strings before = {
      "/bin/sh: 1: git: not found\nVersion: unknown\n",
      "fatal: not a git repository (or any of the parent directories): .git\n",
      "-- Could NOT find Doxygen (missing: DOXYGEN_EXECUTABLE)\n",
      "-- Performing Test HAVE_AVX512 - Failed\n",
      "WARNING: Retrying (Retry(total=4)) after connection broken by 'ReadTimeoutError(Read timed out.)'\n",
      "ERROR: pip's dependency resolver does not currently take into account all the packages that are "
      "installed.\n",
      "ERROR: ld.so: object 'libtcmalloc.so' from LD_PRELOAD cannot be preloaded (cannot open shared object "
      "file): ignored.\n",
      "E external/xla/cuda_fft.cc:607] Unable to register cuFFT factory: Attempting to register factory for "
      "plugin cuFFT\n",
      "I cuda_executor.cc:901] successful NUMA node read from SysFS had negative value (-1)\n",
      "optional.py:3: UserWarning: No module named 'apex'\n",
      "Error: could not read the cache, building it again\nEpoch 1/3 loss 0.93\n",
  };
  const Strings after = {"make: [Makefile:9: clean] Error 1 (ignored)\n", "sh: 1: lsb_release: not found\n",
                         "warning: unused variable 'error'\n"};
  const Strings prefixes = {"",
                            "      ",
                            "2026-01-02T03:04:05.6789012Z ",
                            "build (linux)\tRun make\t2026-01-02T03:04:05.6789012Z ",
                            "[2026-01-02T03:04:05.678Z] ",
                            "#12 34.56 ",
                            "trainer-1  | ",
                            " 3: ",
                            "[rank1]: ",
                            "(Worker pid=41) "};
  const std::string gap = "step one\nstep two\nstep three\nstep four\nstep five\nstep six\n";
  std::mt19937 random(14);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must be repeatable
  const auto any_of = [&](const Strings& choices) { return choices[random() % choices.size()]; };
  for (const LogCase& each : all_log_cases()) {
    if (each.title.ends_with("unrecognised/complaint")) {
      continue;  // that rule is for a log of a few lines
    }
    std::string noisy = any_of(before);
    noisy += any_of(before) + gap + each.log;
    // More output would change the meaning of a missing program (the job went on) and of success (it was not
    // the end).
    if (read_whole_log(each.log).all({Sign::missing_program, Sign::progress}).empty()) {
      noisy.append(gap).append(join(after, gap)).append(gap);
    }
    noisy = with_prefix(noisy, any_of(prefixes));
    EXPECT_EQ(root_cause_of(explained(noisy)), each.cause) << each.folder << ": " << each.title << "\n"
                                                           << noisy;
  }
}

}  // namespace
}  // namespace cudoctor
