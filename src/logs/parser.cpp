#include "logs/parser.h"

#include "base/lists.h"
#include "base/pattern.h"
#include "logs/tidy.h"
#include "rules/dialect.h"
#include "rules/statuses.h"

namespace cudoctor {
namespace {

constexpr int most_of_one_sign = 500;
constexpr int most_tries_for_context = 200;
/// A longer line is most often a whole log whose line breaks were lost in pasting.
constexpr size_t longest_message = 300;

struct CompiledMessage {
  Pattern pattern;
  Strings fields;
};

/// Compiled on first use, since a log needs few of them.
const CompiledMessage& compiled_message(const std::string& pattern) {
  static std::map<std::string, CompiledMessage> all;
  auto known = all.find(pattern);
  if (known == all.end()) {
    TranslatedPattern translated = translate_pattern(pattern);
    known =
        all.emplace(pattern, CompiledMessage{Pattern(translated.expression), std::move(translated.fields)})
            .first;
  }
  return known->second;
}

/// An event, and where in the passage its match is.
struct Sighting {
  Event event;
  size_t start = 0;
  size_t end = 0;
};

/// What the groups of that name captured, or else `otherwise`.
std::string captured(const Strings& fields, const Match& match, std::string_view field,
                     const std::string& otherwise = "") {
  constexpr size_t longest_field = 400;
  std::string text;
  for (size_t group = 0; group < fields.size(); ++group) {
    text += fields[group] == field ? match[group + 1] : "";
  }
  return text.empty() ? otherwise : replace_all(trim(text).substr(0, longest_field), "\n", " ");
}

/// Tools write versions as `12.4`, as `(9, 1, 0)`, and in CUDA's own encoding as `12040`.
Version version_in(const std::string& text) {
  const Version version = Version::leading(replace_all(text, ", ", "."));
  return version.size() == 1 && version.major() >= 1000 ? Version::from_cuda_number(version.major())
                                                        : version;
}

/// The lines that a match lies on, cut down around it if they are long.
std::string quote_of(std::string_view text, size_t start, size_t end) {
  constexpr size_t most_before = 100;
  constexpr size_t longest = 240;
  const size_t line_start = start == 0 ? 0 : text.rfind('\n', start - 1) + 1;
  const size_t line_end = std::min(text.find('\n', end), text.size());
  const size_t from =
      line_end - line_start > longest && start - line_start > most_before ? start - most_before : line_start;
  const size_t to = std::min(line_end, from + longest);
  return (from > line_start ? "..." : "") + replace_all(text.substr(from, to - from), "\n", " ") +
         (to < line_end ? "..." : "");
}

std::string source_file_of(std::string_view line) {
  static const Pattern location(
      R"(^(?:\w:)?[^:()]*?(?:\(x86\)[^:()]*?)?([^\s:()]+)(?::\d+(?::\d+)?:|\(\d+(?:,\d+)?\) ?:))");
  return location.search(line)[1];
}

std::string_view line_of(const Passage& passage, size_t index) {
  const std::string_view rest = std::string_view(passage.text).substr(passage.starts[index].first);
  return rest.substr(0, rest.find('\n'));
}

/// Whatever a wrapper calls these, the tool that wrote them has stopped.
bool is_always_fatal(Sign sign) {
  return sign == Sign::missing_library || sign == Sign::undefined_symbol ||
         sign == Sign::undefined_on_device || sign == Sign::compile_error;
}

/// A warning's text often stands below its heading.
bool is_warning_at(const Passage& passage, size_t index, size_t start) {
  const size_t offset = start - passage.starts[index].first;
  if (offset > 2 * longest_message) {
    return reads_as_warning(line_of(passage, index).substr(offset - longest_message / 4));
  }
  const std::string_view above = index > 0 ? line_of(passage, index - 1) : "";
  return reads_as_warning(line_of(passage, index)) || above.ends_with("Warning:") ||
         above.starts_with("CMake Warning");
}

/// Whether what stands at `start` is part of an error's report, and no remark, advice or quoted source.
bool is_reported_as_error(const Passage& passage, size_t index, size_t start) {
  static const Pattern alarm(R"((?i)error\b|exception\b|\bfatal\b|\bfailed\b|\bpanicked\b|\*\*\* )");
  static const Pattern unreal(
      R"((?i)^(?:raise|assert|print|echo|or)\b|^[#']|\b(?:if|whether|unless|when|otherwise)\b[^.:]*$|message\()");
  const std::string_view line = line_of(passage, index);
  const std::string_view above = index > 0 ? line_of(passage, index - 1) : "";
  return (alarm.found_in(line) || (above.ends_with(':') && alarm.found_in(above))) &&
         !is_warning_at(passage, index, start) &&
         !unreal.found_in(line.substr(0, start - passage.starts[index].first));
}

/// Nothing unless the match touches the passage's own line.
std::optional<Sighting> sighting_of(const Message& message, const Strings& fields, const Match& match,
                                    const Passage& passage) {
  constexpr size_t longest_context = 1000;
  const size_t start = match.groups[0].data() - passage.text.data();
  const size_t end = start + match.groups[0].size();
  const size_t own_start = passage.starts[passage.own].first;
  if (end <= own_start || start >= own_start + line_of(passage, passage.own).size()) {
    return std::nullopt;
  }
  size_t index = passage.own;
  while (passage.starts[index].first > start) {
    --index;
  }
  if (message.guess && !is_reported_as_error(passage, index, start)) {
    return std::nullopt;
  }
  const auto [line_start, number] = passage.starts[index];
  const std::string name = captured(fields, match, "name", message.name);
  const std::string file = captured(fields, match, "file");
  const size_t above = std::min(line_start, longest_context);
  return Sighting{{.sign = message.sign,
                   .name = message.sign == Sign::status ? canonical_status(name) : name,
                   .detail = captured(fields, match, "detail", message.detail),
                   .found = version_in(captured(fields, match, "found")),
                   .wanted = version_in(captured(fields, match, "wanted")),
                   .file = file.empty() ? source_file_of(line_of(passage, index)) : file,
                   .warning = !is_always_fatal(message.sign) && is_warning_at(passage, index, start),
                   .line = number,
                   .last_line = number,
                   .quote = quote_of(passage.text, start, end),
                   .above = passage.text.substr(line_start - above, above),
                   .below = passage.text.substr(line_start, longest_context),
                   .rule = message.rule,
                   .guess = message.guess},
                  start,
                  end};
}

/// An error that a compiler complains of, or that a line of source or a traceback's code names, did not
/// occur.
void drop_quoted_errors(std::vector<Sighting>& found) {
  static const Pattern source_code(
      R"(^\d+ \||\bcase \w+ ?:|[=!]= ?(?:cudaError|CU[A-Z]+_(?:STATUS|ERROR)_)|^(?:raise|return|throw|except|#define) |^(?:warnings\.)?warn\()");
  static const Pattern compiler_remark(R"((?::\d+:\d+|\(\d+\)): (?:warning|note)\b|\[-W[\w=-]+\])");
  const bool compiling = any_where(found, [](const Sighting& each) {
    return each.event.sign == Sign::unknown_identifier || each.event.sign == Sign::undefined_symbol ||
           (each.event.sign == Sign::status && compiler_remark.found_in(each.event.quote));
  });
  std::erase_if(found, [&](const Sighting& each) {
    const Sign sign = each.event.sign;
    const bool reported = sign >= Sign::status && sign <= Sign::failure;
    return reported && ((compiling && sign == Sign::status) || source_code.found_in(each.event.quote));
  });
}

/// A harmless message accounts for the text that it matches, and for the alarming words around it. It does
/// not hide a known error elsewhere on its line.
void drop_harmless(std::vector<Sighting>& found) {
  std::vector<std::pair<size_t, size_t>> spans;
  for (const Sighting& each : found) {
    if (each.event.sign == Sign::harmless) {
      spans.emplace_back(each.start, each.end);
    }
  }
  std::erase_if(found, [&](const Sighting& each) {
    const size_t reach = each.event.sign >= Sign::exception || each.event.guess ? longest_message : 0;
    return each.event.sign < Sign::harmless && any_where(spans, [&](const auto& span) {
             return each.start < span.second + reach && span.first < each.end + reach;
           });
  });
}

/// CMake's window prints its status lines with no `-- `. What stands above its first error is one of them.
void mark_status_lines_of_cmake(std::vector<Event>& events) {
  const Event* error =
      first_where(events, [](const Event& each) { return each.quote.starts_with("CMake Error"); });
  for (Event& event : events) {
    if (error != nullptr && event.line < error->line && event.quote.starts_with("Could NOT find")) {
      event.warning = true;
    }
  }
}

}  // namespace

EventParser::EventParser(const std::vector<Message>& messages)
    : messages_(&messages), tries_(messages.size()) {}

bool EventParser::still_wants(size_t message) const {
  const Message& wanted = (*messages_)[message];
  if (wanted.sign == Sign::progress) {
    return wanted.name == "finished" ? seen_error_ : awaits_progress_;
  }
  return tries_[message] < most_tries_for_context;
}

void EventParser::parse(const Passage& passage, const std::vector<size_t>& messages) {
  std::vector<Sighting> found;
  for (const size_t index : messages) {
    const Message& message = (*messages_)[index];
    const CompiledMessage& compiled = compiled_message(message.pattern);
    tries_[index] += message.sign == Sign::fact || message.guess ? 1 : 0;
    for (const Match& match : compiled.pattern.search_all(passage.text)) {
      if (auto sighting = sighting_of(message, compiled.fields, match, passage)) {
        found.push_back(std::move(*sighting));
      }
    }
  }
  drop_quoted_errors(found);
  drop_harmless(found);
  for (Sighting& each : found) {
    keep(std::move(each.event));
  }
}

void EventParser::keep(Event event) {
  if (event.sign == Sign::progress) {
    event.detail =
        std::to_string(event.line);  // each is kept, since its place among the errors is what counts
  }
  awaits_progress_ = event.is_error() || (awaits_progress_ && event.sign != Sign::progress);
  if (event.is_error() && !seen_error_) {
    seen_error_ = true;
    std::fill(tries_.begin(), tries_.end(), 0);  // the context that matters most is still to come
  }
  // Errors of unknown kind have no name, and differ by their text.
  const std::string subject = event.sign == Sign::failure ? event.quote : event.rule + event.name;
  auto key = std::tuple(event.sign, subject, event.detail + event.found.str() + event.wanted.str(),
                        event.warning, event.guess);
  if (const auto known = seen_.find(key); known != seen_.end()) {
    Event& first = events_[known->second];
    first.count += event.line > first.last_line ? 1 : 0;
    first.last_line = std::max(first.last_line, event.line);
  } else if (++kept_of_kind_[{event.sign, event.warning}] <= most_of_one_sign) {
    seen_.emplace(std::move(key), events_.size());
    events_.push_back(std::move(event));
  }
}

std::vector<Event> EventParser::take_events() {
  std::stable_sort(events_.begin(), events_.end(),
                   [](const Event& a, const Event& b) { return a.line < b.line; });
  mark_status_lines_of_cmake(events_);
  return std::move(events_);
}

}  // namespace cudoctor
