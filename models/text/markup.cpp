#include "models/text/markup.hpp"

#include <absl/strings/ascii.h>
#include <unicode/unistr.h>

#include <charconv>
#include <optional>

namespace models {
namespace {

constexpr std::size_t longest_tag = 4000;

// HTML's elements, and the "doc" of WikiExtractor's output.
constexpr std::string_view elements =
    " doc a abbr acronym address area article aside audio b base bdi bdo big blockquote body "
    "br button canvas caption center cite code col colgroup data datalist dd del details dfn "
    "dialog div dl dt em embed fieldset figcaption figure font footer form frame h1 h2 h3 h4 h5 "
    "h6 head header hgroup hr html i iframe img input ins kbd label legend li link main map "
    "mark menu meta meter nav nobr noscript object ol optgroup option output p param picture "
    "pre progress q rp rt ruby s samp script section select small source span strike strong "
    "style sub summary sup table tbody td template textarea tfoot th thead time title tr track "
    "tt u ul var video wbr ";

// Other attributes need a value, or "x<b and c>d" would be a tag.
constexpr std::string_view bare_attributes =
    " allowfullscreen async autoplay checked controls defer disabled hidden itemscope loop "
    "multiple muted noshade nowrap open readonly required selected ";

// The entities of HTML 4, with their code points.
constexpr std::string_view entities =
    " quot;22 amp;26 apos;27 lt;3c gt;3e nbsp;a0 iexcl;a1 cent;a2 pound;a3 curren;a4 yen;a5 "
    "brvbar;a6 sect;a7 uml;a8 copy;a9 ordf;aa laquo;ab not;ac shy;ad reg;ae macr;af deg;b0 "
    "plusmn;b1 sup2;b2 sup3;b3 acute;b4 micro;b5 para;b6 middot;b7 cedil;b8 sup1;b9 ordm;ba "
    "raquo;bb frac14;bc frac12;bd frac34;be iquest;bf Agrave;c0 Aacute;c1 Acirc;c2 Atilde;c3 "
    "Auml;c4 Aring;c5 AElig;c6 Ccedil;c7 Egrave;c8 Eacute;c9 Ecirc;ca Euml;cb Igrave;cc "
    "Iacute;cd Icirc;ce Iuml;cf ETH;d0 Ntilde;d1 Ograve;d2 Oacute;d3 Ocirc;d4 Otilde;d5 Ouml;d6 "
    "times;d7 Oslash;d8 Ugrave;d9 Uacute;da Ucirc;db Uuml;dc Yacute;dd THORN;de szlig;df "
    "agrave;e0 aacute;e1 acirc;e2 atilde;e3 auml;e4 aring;e5 aelig;e6 ccedil;e7 egrave;e8 "
    "eacute;e9 ecirc;ea euml;eb igrave;ec iacute;ed icirc;ee iuml;ef eth;f0 ntilde;f1 ograve;f2 "
    "oacute;f3 ocirc;f4 otilde;f5 ouml;f6 divide;f7 oslash;f8 ugrave;f9 uacute;fa ucirc;fb "
    "uuml;fc yacute;fd thorn;fe yuml;ff OElig;152 oelig;153 Scaron;160 scaron;161 Yuml;178 "
    "fnof;192 circ;2c6 tilde;2dc Alpha;391 Beta;392 Gamma;393 Delta;394 Epsilon;395 Zeta;396 "
    "Eta;397 Theta;398 Iota;399 Kappa;39a Lambda;39b Mu;39c Nu;39d Xi;39e Omicron;39f Pi;3a0 "
    "Rho;3a1 Sigma;3a3 Tau;3a4 Upsilon;3a5 Phi;3a6 Chi;3a7 Psi;3a8 Omega;3a9 alpha;3b1 beta;3b2 "
    "gamma;3b3 delta;3b4 epsilon;3b5 zeta;3b6 eta;3b7 theta;3b8 iota;3b9 kappa;3ba lambda;3bb "
    "mu;3bc nu;3bd xi;3be omicron;3bf pi;3c0 rho;3c1 sigmaf;3c2 sigma;3c3 tau;3c4 upsilon;3c5 "
    "phi;3c6 chi;3c7 psi;3c8 omega;3c9 thetasym;3d1 upsih;3d2 piv;3d6 ensp;2002 emsp;2003 "
    "thinsp;2009 zwnj;200c zwj;200d lrm;200e rlm;200f ndash;2013 mdash;2014 lsquo;2018 "
    "rsquo;2019 sbquo;201a ldquo;201c rdquo;201d bdquo;201e dagger;2020 Dagger;2021 bull;2022 "
    "hellip;2026 permil;2030 prime;2032 Prime;2033 lsaquo;2039 rsaquo;203a oline;203e "
    "frasl;2044 euro;20ac image;2111 weierp;2118 real;211c trade;2122 alefsym;2135 larr;2190 "
    "uarr;2191 rarr;2192 darr;2193 harr;2194 crarr;21b5 lArr;21d0 uArr;21d1 rArr;21d2 dArr;21d3 "
    "hArr;21d4 forall;2200 part;2202 exist;2203 empty;2205 nabla;2207 isin;2208 notin;2209 "
    "ni;220b prod;220f sum;2211 minus;2212 lowast;2217 radic;221a prop;221d infin;221e ang;2220 "
    "and;2227 or;2228 cap;2229 cup;222a int;222b there4;2234 sim;223c cong;2245 asymp;2248 "
    "ne;2260 equiv;2261 le;2264 ge;2265 sub;2282 sup;2283 nsub;2284 sube;2286 supe;2287 "
    "oplus;2295 otimes;2297 perp;22a5 sdot;22c5 lceil;2308 rceil;2309 lfloor;230a rfloor;230b "
    "lang;2329 rang;232a loz;25ca spades;2660 clubs;2663 hearts;2665 diams;2666 ";

bool is_listed(std::string_view list, std::string_view name) {
  return list.find(" " + absl::AsciiStrToLower(std::string(name)) + " ") != std::string::npos;
}

std::string_view take_while(std::string_view& text, const auto& belongs) {
  const std::string_view taken(text.begin(), std::ranges::find_if_not(text, belongs));
  text.remove_prefix(taken.size());
  return taken;
}

bool take(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

bool is_in_tag_name(char c) { return absl::ascii_isalnum(c) || c == '-' || c == ':' || c == '_'; }

bool take_attribute(std::string_view& text) {
  const std::string_view name = take_while(text, is_in_tag_name);
  std::string_view rest = text;
  take_while(rest, absl::ascii_isspace);
  if (name.empty() || !take(rest, "=")) return is_listed(bare_attributes, name);
  take_while(rest, absl::ascii_isspace);
  text = rest;
  for (const std::string_view quote : {"\"", "'"}) {
    if (!take(text, quote)) continue;
    take_while(text, [&](char c) { return c != quote[0]; });
    return take(text, quote);
  }
  return !take_while(text, [](char c) {
            return !absl::ascii_isspace(c) && c != '>' && c != '<';
          }).empty();
}

// The length of the tag that `text` starts with, or 0.
std::size_t tag_length(std::string_view text) {
  std::string_view rest = text.substr(1);
  take(rest, "/");
  const std::string_view name = take_while(rest, is_in_tag_name);
  const bool is_mixed = std::ranges::any_of(name, absl::ascii_isupper) &&
                        std::ranges::any_of(name, absl::ascii_islower);  // As in List<Table>.
  if (is_mixed || !is_listed(elements, name)) return 0;
  while (true) {
    take_while(rest, absl::ascii_isspace);
    if (take(rest, ">") || take(rest, "/>")) return text.size() - rest.size();
    if (!take_attribute(rest)) return 0;
  }
}

// Takes what follows an ampersand, if that is an entity.
std::optional<char32_t> take_entity(std::string_view& text) {
  const std::size_t end = text.substr(0, 10).find(';');
  if (end == std::string::npos) return std::nullopt;
  std::string_view digits = text.substr(0, end);
  int base = 16;
  if (take(digits, "#")) {
    if (!take(digits, "x") && !take(digits, "X")) base = 10;
  } else {
    const std::size_t at = entities.find(" " + std::string(digits) + ";");
    if (at == std::string::npos) return std::nullopt;
    digits = entities.substr(at + end + 2);
    digits = digits.substr(0, digits.find(' '));
  }
  std::uint32_t code = 0;
  const auto [last, error] = std::from_chars(digits.begin(), digits.end(), code, base);
  if (error != std::errc() || last != digits.end() || code > 0x10ffff) return std::nullopt;
  text.remove_prefix(end + 1);
  return code;
}

std::string spelled(char32_t code) {
  if (code < ' ') return " ";
  // Pages mean these numbers as Windows does: &#146; is an apostrophe.
  const char byte = static_cast<char>(code);
  std::string text;
  return (code >= 0x80 && code < 0xa0 ? icu::UnicodeString(&byte, 1, "windows-1252")
                                      : icu::UnicodeString(static_cast<UChar32>(code)))
      .toUTF8String(text);
}

}  // namespace

void MarkupFilter::write(std::string_view text) {
  held_ = std::string(filter(held_.empty() ? text : held_.append(text), false));
}

void MarkupFilter::flush() {
  filter(held_, true);
  held_.clear();
}

// Returns the end that must wait for more text.
std::string_view MarkupFilter::filter(std::string_view text, bool is_whole) {
  // Both are rare, and a search for one byte is far quicker than one for either.
  std::size_t bracket = text.find('<');
  std::size_t ampersand = text.find('&');
  std::size_t done = 0;
  for (std::size_t at = 0; (at = std::min(bracket, ampersand)) != std::string::npos;) {
    const std::string_view ahead = text.substr(at, longest_tag);
    if (!is_whole && ahead.size() < longest_tag) {
      sink_(text.substr(done, at - done));
      return text.substr(at);
    }
    std::string replacement;
    std::string_view rest = ahead.substr(1);
    if (at == ampersand) {
      // Scraped text is often escaped twice, as in &amp;quot;.
      for (std::optional<char32_t> code = U'&'; code == U'&' && (code = take_entity(rest));)
        replacement = spelled(*code);
    } else if (const std::size_t length = tag_length(ahead); length > 0) {
      ++tags_;
      replacement = " " + std::string(std::ranges::count(ahead.substr(0, length), '\n'), '\n');
      rest = ahead.substr(length);
    }
    const std::size_t next = at + ahead.size() - rest.size();
    if (!replacement.empty()) {
      sink_(text.substr(done, at - done));
      sink_(replacement);
      done = next;
    }
    if (bracket < next) bracket = text.find('<', next);
    if (ampersand < next) ampersand = text.find('&', next);
  }
  sink_(text.substr(done));
  return {};
}

}  // namespace models
