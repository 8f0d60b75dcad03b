#include "diagnose/log_finding.h"

#include "advice/steps.h"
#include "base/lists.h"

namespace cudoctor {
namespace {

ValueLookup values_for(const Diagnosis& diagnosis, const Vote& vote, const Event& event) {
  return [subject = Subject{diagnosis.c, event, vote.alike, diagnosis.link_faults}](const std::string& name) {
    return value_of(subject, name);
  };
}

Situation situation_of(const Diagnosis& diagnosis, const Ranked& ranked) {
  const Case& c = diagnosis.c;
  return {c.machine,
          c.here,
          c.from_run(),
          c.on_windows,
          needs_of_cause(diagnosis, ranked),
          values_for(diagnosis, ranked.best(), *ranked.best().event)};
}

}  // namespace

Diagnosis Diagnosis::of(Case c) {
  LinkFaults faults = link_faults_of(c);
  std::vector<Ranked> ranked = rank_causes(c, faults);
  return {std::move(c), std::move(faults), std::move(ranked)};
}

Strings quoted_lines(const Ranked& ranked) {
  constexpr size_t most_quoted = 3;
  Events events;
  for (const Vote& vote : ranked.votes) {
    if (&vote == &ranked.best() || (vote.weight >= weights::least_error && !ranked.cause->fallback)) {
      append(events, ranked.cause->fallback ? Events{vote.event} : vote.alike);
    }
  }
  Strings lines;
  std::vector<uint64_t> numbers;
  uint64_t others = 0;
  for (const Event* event : events) {
    if (has(numbers, event->line)) {
      continue;
    }
    numbers.push_back(event->line);
    if (lines.size() == most_quoted) {
      others += event->count;
    } else {
      lines.push_back(fmt::format("line {}: {}{}", event->line, event->quote,
                                  event->count > 1 ? fmt::format(" ({} times)", event->count) : ""));
    }
  }
  if (others > 0) {
    lines.push_back("and " + count_of(others, "more such line"));
  }
  return lines;
}

Needs needs_of_cause(const Diagnosis& diagnosis, const Ranked& ranked) {
  Needs needs;
  for (const Vote& vote : ranked.votes) {
    for (const Event* event : vote.is_own&& vote.rule->needs ? vote.alike : Events()) {
      const ValueLookup value = values_for(diagnosis, vote, *event);
      needs.add(filled_needs(*vote.rule->needs, first_filled(vote.rule->summary, value), value));
    }
  }
  return needs;
}

Fixes site_fixes(const Diagnosis& diagnosis, const Ranked& ranked) {
  return fixes_for(ranked.cause->site_steps, situation_of(diagnosis, ranked));
}

Finding finding_of(const Diagnosis& diagnosis, const Ranked& ranked, Severity severity) {
  static const Rule no_rule;
  const CauseRules& cause = *ranked.cause;
  const Vote& vote = ranked.best();
  const Rule& rule = vote.is_own ? *vote.rule : no_rule;
  const Situation situation = situation_of(diagnosis, ranked);
  const bool confirmed = !rule.confirmed.empty() && all_hold(rule.confirmed, situation.value);
  Finding finding{cause.id, severity, confirmed ? Confidence::confirmed : Confidence::likely,
                  first_filled(rule.summary, situation.value), quoted_lines(ranked)};
  finding.summary = finding.summary.empty() ? cause.summary : finding.summary;
  finding.beyond_doubt = cause.fallback || vote.weight >= weights::clear;
  for (const std::string& note : rule.notes.empty() ? cause.notes : rule.notes) {
    if (auto filled = fill_places(note, situation.value)) {
      finding.evidence.push_back(std::move(*filled));
    }
  }
  if (vote.event->guess) {
    finding.evidence.emplace_back("this is a guess, from the words of a message that cudoctor does not know");
  }
  if (vote.event->sequel != Event::Sequel::nothing) {
    finding.evidence.emplace_back("the job went on after this error");
  }
  Steps steps = rule.steps;
  append(steps, cause.steps);
  finding.fixes = fixes_for(steps, situation);
  return finding;
}

}  // namespace cudoctor
