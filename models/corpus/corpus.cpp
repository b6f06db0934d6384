#include "models/corpus/corpus.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "models/corpus/builder.hpp"
#include "nn/base/error.hpp"
#include "nn/cpu/machine.hpp"

namespace models {
namespace {

using Halves = std::array<Id, 2>;

constexpr Id left_out = -2;

// The scanned words that join the vocabulary, in its order. Those of `base` are in it already.
std::vector<Id> choose_words(const Tally& words, std::span<const Index> counts,
                             const VocabularyOptions& options, const Vocabulary& base) {
  const Index min_count = std::max<Index>(options.min_count.value_or(1), 1);
  std::vector<Id> chosen;
  for (Id id = 0; id < words.size() && !options.keeps_base; ++id) {
    const bool is_kept =
        options.keeps_word
            ? counts[id] > 0 && options.keeps_word(words.word(id), counts[id], min_count)
            : counts[id] >= min_count;
    if (is_kept && !base.find(words.word(id))) chosen.push_back(id);
  }
  std::ranges::sort(chosen, [&](Id a, Id b) {
    return counts[a] != counts[b] ? counts[a] > counts[b] : words.word(a) < words.word(b);
  });
  if (options.max_size) {
    chosen.resize(std::clamp<Index>(*options.max_size - base.size(), 0, std::ssize(chosen)));
  }
  if (options.order == WordOrder::alphabetical) {
    std::ranges::sort(chosen, {}, [&](Id id) { return words.word(id); });
  }
  return chosen;
}

// Chooses again with the unknown word in first place, if any word is left for it to stand for.
Id choose_unknown(Scan& scan, const VocabularyOptions& options, const Vocabulary& base,
                  std::vector<Id>& chosen) {
  Index rare = scan.tokens.kept;
  for (const Id id : chosen) rare -= scan.counts[id];
  for (const std::string& word : base.words()) {
    if (const auto id = scan.words.find(word)) rare -= scan.counts[*id];
  }
  if (rare == 0) return left_out;
  const Id unknown = scan.words.add(unknown_word);
  scan.counts.resize(scan.words.size());
  std::vector<Index> counts = scan.counts;
  counts[unknown] = std::numeric_limits<Index>::max();
  chosen = choose_words(scan.words, counts, options, base);
  return unknown;
}

[[noreturn]] void refuse_empty(std::span<const Index> counts, const VocabularyOptions& options,
                               const Vocabulary& base) {
  if (counts.empty()) throw nn::Error("the corpus has no tokens");
  const Index highest_count = std::ranges::max(counts);
  if (options.min_count > highest_count) {
    throw nn::Error("vocabulary.min_count {} leaves no word of the corpus; set it to {}",
                    *options.min_count,
                    highest_count == 1 ? "1" : fmt::format("{} or less", highest_count));
  }
  if (!options.max_size) throw nn::Error("no word of the corpus is left in the vocabulary");
  throw nn::Error("vocabulary.max_size leaves no room for a word of the corpus; set it above {}",
                  base.size());
}

}  // namespace

Corpus::Corpus(Scan&& scan, const VocabularyOptions& options, const Vocabulary* base,
               const std::function<void()>& poll)
    : spool_(std::move(scan.spool)),
      tokens_(scan.tokens),
      files_(std::move(scan.files)),
      pipeline_(std::move(scan.pipeline)),
      notes_(std::move(scan.notes)),
      labels_(scan.classes),
      keeps_base_(options.keeps_base),
      is_text_new_(options.is_text_new),
      text_checksum_(scan.text_checksum) {
  std::optional<Scan> scanned = std::move(scan);
  const Vocabulary old = base != nullptr ? *base : Vocabulary();
  std::vector<std::string> words(old.words().begin(), old.words().end());
  std::vector<Id> chosen = choose_words(scanned->words, scanned->counts, options, old);
  const Id unknown = options.pools_rare ? choose_unknown(*scanned, options, old, chosen) : left_out;
  std::vector<Id> final_ids(scanned->words.size(), left_out);
  for (Id id = 0; base != nullptr && id < scanned->words.size(); ++id) {
    final_ids[id] = old.find(scanned->words.word(id)).value_or(left_out);
  }
  for (const Id id : chosen) {
    final_ids[id] = std::ssize(words);
    words.emplace_back(scanned->words.word(id));
  }
  if (unknown != left_out) {
    if (words.size() < 2 || final_ids[unknown] == left_out)
      refuse_empty(scanned->counts, options, Vocabulary(words));
    std::ranges::replace(final_ids, left_out, Id{final_ids[unknown]});
  }

  counts_.resize(words.size());
  count(*scanned, final_ids);
  if (words.empty()) refuse_empty(scanned->counts, options, old);

  for (std::size_t i = 0; i < scanned->sample_texts.size(); ++i) {
    Sample& sample = samples_.emplace_back(Sample{.text = scanned->sample_texts[i]});
    for (const Id id : scanned->sample_ids[i]) {
      if (id >= 0 && final_ids[id] != left_out) sample.tokens.push_back(words[final_ids[id]]);
    }
  }
  end_records(scanned->leading_records, 0);
  const std::vector<std::string> labels = std::move(scanned->labels);
  scanned.reset();

  for (const auto& word : words) fingerprint_ = nn::checksum(word, fingerprint_);
  std::vector<Index> merged = counts_;
  for (Index id = 0; id < old.size(); ++id)
    merged[id] = old.count(id) + (options.keeps_base ? 0 : merged[id]);
  vocabulary_ = Vocabulary(std::move(words), std::move(merged));
  bags_ = Bags(vocabulary_);
  renumber(final_ids, poll, labels);
  nn::trim_heap();  // Or the memory of the rare words would stay with the process.
}

void Corpus::replace_text(const Scan& scan) {
  for (const Id id : std::exchange(present_words_, {})) counts_[id] = 0;
  std::vector<Id> final_ids(scan.words.size());
  for (Id id = 0; id < scan.words.size(); ++id)
    final_ids[id] = vocabulary_.find(scan.words.word(id)).value_or(left_out);
  spool_ = scan.spool.copy();
  record_ends_ = {};
  tokens_ = scan.tokens;
  sentences_ = longest_sentence_ = 0;
  count(scan, final_ids);
  end_records(scan.leading_records, 0);
  renumber(final_ids, {});
}

void Corpus::count(const Scan& scan, std::span<const Id> final_ids) {
  for (Id id = 0; id < std::ssize(scan.counts); ++id) {
    const Id word = final_ids[id];
    if (word != left_out && counts_[word] == 0 && scan.counts[id] > 0)
      present_words_.push_back(word);
    (word == left_out ? tokens_.rare : counts_[word]) += scan.counts[id];
  }
  tokens_.kept -= tokens_.rare;
}

void Corpus::renumber(std::span<const Id> final_ids, const std::function<void()>& poll,
                      std::span<const std::string> labels) {
  Index record = 0;
  Index length = 0;
  Index written = 0;
  absl::flat_hash_map<Id, Index> times_alone;
  Id last_word = 0;
  spool_.rewrite([&](std::vector<Id>& ids) {
    std::size_t kept = 0;
    for (std::size_t at = 0; at < ids.size(); ++at) {
      const std::size_t before = kept;
      for (; at < ids.size() && ids[at] >= 0; ++at) {
        const Id id = final_ids[ids[at]];
        ids[kept] = id;
        kept += id == left_out ? 0 : 1;
      }
      length += static_cast<Index>(kept - before);
      if (kept > before) last_word = ids[kept - 1];
      if (at == ids.size()) break;
      const Index records = -1 - Index{ids[at]};
      if (length > 0) {
        ids[kept++] = sentence_end;
        longest_sentence_ = std::max(longest_sentence_, length);
        if (length == 1) ++times_alone[last_word];
        length = 0;
        ++sentences_;
        if (!labels.empty()) {
          text_labels_.push_back(labels_.find(labels[record]).value());
          text_starts_.push_back(written + static_cast<Index>(kept));
        }
      }
      record += records;
      end_records(records, written + static_cast<Index>(kept));
    }
    ids.resize(kept);
    written += std::ssize(ids);
    if (poll) poll();
    fingerprint_ = nn::checksum(nn::bytes_of(std::span(ids)), fingerprint_);
  });
  record_ends_.flush();
  for (const std::string& label : labels) fingerprint_ = nn::checksum(label, fingerprint_);
  words_with_context_ = std::ssize(present_words_);
  for (const auto& [id, times] : times_alone) words_with_context_ -= times == counts_[id] ? 1 : 0;
}

Range Corpus::text_numbers(Range range) const {
  const auto number = [&](Index position) {
    return std::ranges::lower_bound(text_starts_, position) - text_starts_.begin();
  };
  return {number(range.first), number(range.last)};
}

Texts Corpus::texts(Range range) const {
  const auto [first, last] = text_numbers(range);
  std::vector<Id> ids(text_starts_[last] - text_starts_[first]);
  read(text_starts_[first], ids);
  Texts texts;
  for (auto start = ids.begin(); start != ids.end(); start += std::ssize(texts.back()) + 1)
    texts.emplace_back(start, std::find(start, ids.end(), sentence_end));
  return texts;
}

std::span<const Id> Corpus::labels_in(Range range) const {
  const Range numbers = text_numbers(range);
  return std::span(text_labels_).subspan(numbers.first, numbers.size());
}

std::vector<Range> Corpus::parts(Range range, Index most_texts) const {
  constexpr Index most_tokens = 1 << 22;
  std::vector<Range> parts;
  for (Index start = range.first; start < range.last; start = parts.back().last) {
    const auto [first, last] = text_numbers({start, std::min(start + most_tokens, range.last)});
    parts.push_back(
        {start, std::min(text_starts_[std::min(last, first + most_texts)], range.last)});
  }
  return parts;
}

std::string Corpus::description() const {
  return fmt::format("{} tokens of {} words with the fingerprint {:016x}", tokens_.kept,
                     vocabulary_.size(), fingerprint_);
}

bool Corpus::adds_events() const {
  const auto all = vocabulary_.counts();
  return pipeline_.tokenizer.has_items() && !keeps_base_ && tokens_.kept > 0 &&
         std::reduce(all.begin(), all.end()) > tokens_.kept;
}

std::vector<Index> Corpus::noise_counts(double exponent) const {
  const auto all = vocabulary_.counts();
  const auto old_tokens = static_cast<double>(std::reduce(all.begin(), all.end()) - tokens_.kept);
  const double scale = old_tokens / static_cast<double>(tokens_.kept);
  std::vector<Index> result(all.begin(), all.end());
  if (adds_events() && exponent >= 0.25) {
    for (std::size_t id = 0; id < all.size(); ++id) {
      const auto count = static_cast<double>(all[id]);
      const double excess = (scale + 1) * static_cast<double>(counts_[id]) / std::max(count, 1.0);
      result[id] =
          std::llround(std::ceil(std::min(count * std::pow(excess, 0.5 / exponent), 1e18)));
    }
    return result;
  }
  for (const Id id : present_words_) {
    if (result[id] == 0) result[id] = counts_[id];  // It came from vectors without counts.
    if (!is_text_new_ || scale <= 1) continue;
    const auto now = static_cast<double>(counts_[id]);
    const double share = now / std::max(static_cast<double>(all[id]), now);
    result[id] += std::llround(share * now * (scale - 1));
  }
  return result;
}

void Corpus::end_records(Index count, Index position) {
  for (Index i = 0; i < count; ++i) {
    for (const Id half : std::bit_cast<Halves>(position)) record_ends_.push(half);
  }
}

Range Corpus::record(Index number) const {
  if (number < 0 || number >= records())
    throw nn::Error("there is no record {} in a corpus of {}", number, records());
  const auto end_of = [&](Index record) {
    Halves halves{};
    if (record >= 0) record_ends_.read(2 * record, halves);
    return std::bit_cast<Index>(halves);
  };
  return {end_of(number - 1), end_of(number)};
}

}  // namespace models
