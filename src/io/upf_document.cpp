#include "io/upf_document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <utility>

namespace swell::upf {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_separator(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t' || c == ','; }

/// A word of the file, fit for a message.
std::string quoted(std::string_view word) {
  std::string text{word.substr(0, 30)};
  for (char& c : text) c = std::isprint(static_cast<unsigned char>(c)) != 0 ? c : '?';
  return "'" + text + "'";
}

/// Reads +1.0D-3 and 1.0-100 as well as what C does. Numbers too small for a double are zero.
std::optional<double> fortran_real(std::string_view word) {
  std::string text{word.substr(word.starts_with('+') ? 1 : 0)};
  const auto exponent = text.find_first_of("dDeE+-", 1);
  if (exponent != npos) {
    const bool has_letter = text[exponent] != '+' && text[exponent] != '-';
    text.replace(exponent, has_letter ? 1 : 0, 1, 'e');
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool underflow = error == std::errc::result_out_of_range && text.find("e-") != npos;
  if (end != text.data() + text.size() || (error != std::errc{} && !underflow)) return {};
  return value;
}

/// PP_INFO is free text that need not be XML, and so is whatever follows the root.
void blank_out_prose(std::string& text) {
  const auto info = text.find("<PP_INFO");
  const auto info_end = text.find("</PP_INFO", info);
  if (info_end != npos) {
    const auto length = info_end - info + 2;
    text.replace(info, length, length, ' ');
  }
  const std::string_view root_end = "</UPF>";
  if (const auto end = text.rfind(root_end); end != npos) text.resize(end + root_end.size());
}

/// What a file without PP_HEADER is instead.
std::string describe_foreign(std::string_view text) {
  const auto starts_with = [start = text.substr(0, 1000)](std::string_view mark) {
    return start.find(mark) != npos;
  };
  if (text.empty()) return "it is empty. Download it again.";
  if (starts_with("<html") || starts_with("<HTML") || starts_with("<!DOCTYPE html")) {
    return "it is a web page. Download the raw file instead.";
  }
  if (text.starts_with("\x1f\x8b")) return "it is compressed. Unpack it with gunzip.";
  return "it has no PP_HEADER. Other formats (Vanderbilt, RRKJ3, BHS, psp8, PSML, XML) are not "
         "supported: convert it with Quantum ESPRESSO's upfconv.x, or download it as UPF.";
}

}  // namespace

bool Cursor::at_end() {
  while (!text_.empty() && is_separator(text_.front())) text_.remove_prefix(1);
  return text_.empty();
}

std::string_view Cursor::token() {
  if (at_end()) fail("ends too early");
  const auto length = std::find_if(text_.begin(), text_.end(), is_separator) - text_.begin();
  const auto found = text_.substr(0, length);
  place_ = found.data();
  text_.remove_prefix(length);
  return found;
}

std::string Cursor::word() { return std::string{token()}; }

bool Cursor::logical() {
  const auto found = token();
  const auto letters = found.substr(found.starts_with('.') ? 1 : 0);
  if (letters.find_first_of("tTfF") != 0) fail("holds " + quoted(found) + " instead of T or F");
  return letters[0] == 't' || letters[0] == 'T';
}

double Cursor::real() {
  // No tabulated quantity comes near this, and products of a few such numbers stay finite.
  constexpr double largest = 1e50;
  const auto found = token();
  double value = 0;
  const auto [end, error] = std::from_chars(found.data(), found.data() + found.size(), value);
  const bool plain = error == std::errc{} && end == found.data() + found.size();
  if (!plain) value = fortran_real(found).value_or(NAN);
  if (std::isnan(value) || std::abs(value) > largest) {
    fail("holds " + quoted(found) + " instead of a finite number");
  }
  return value;
}

int Cursor::integer(const std::string& meaning, Index lowest, Index highest) {
  const double value = real();
  if (value != std::floor(value) || value < static_cast<double>(lowest) ||
      value > static_cast<double>(highest)) {
    fail(fmt::format("gives {} as {:g}, but it must be an integer from {} to {}", meaning, value,
                     lowest, highest));
  }
  return static_cast<int>(value);
}

std::vector<double> Cursor::reals(Index count) {
  std::vector<double> values;
  while (std::ssize(values) < count) {
    if (at_end()) fail(fmt::format("holds {} numbers instead of {}", values.size(), count));
    values.push_back(real());
  }
  return values;
}

std::string_view Cursor::line() {
  if (at_end()) fail("ends too early");
  auto found = text_.substr(0, text_.find('\n'));
  place_ = found.data();
  text_.remove_prefix(found.size());
  while (is_separator(found.back())) found.remove_suffix(1);
  return found;
}

Cursor Cursor::record() {
  const auto found = line();
  return {*document_, field_, found, found.data()};
}

void Cursor::fail(const std::string& problem) const {
  document_->fail(place_, field_ + " " + problem);
}

std::string Field::name() const {
  return node_.type() == pugi::node_element ? node_.name() : "UPF";
}

std::optional<Field> Field::find(const std::string& name) const {
  const auto node = node_.child(name.c_str());
  if (node.empty()) return std::nullopt;
  return Field{*document_, node};
}

Field Field::child(const std::string& name) const {
  const auto found = find(name);
  if (!found) fail("lacks " + name);
  return *found;
}

std::vector<Field> Field::children(const std::string& stem, Index count) const {
  std::vector<Field> found;
  for (const auto node : node_.children()) {
    const std::string_view tag = node.name();
    if (tag.substr(0, tag.find('.')) == stem) found.emplace_back(*document_, node);
  }
  if (std::ssize(found) != count) {
    fail(fmt::format("holds {} {} fields, but PP_HEADER announces {}", found.size(), stem, count));
  }
  return found;
}

bool Field::has(const char* attribute_name) const {
  const std::string_view value = node_.attribute(attribute_name).value();
  return !std::all_of(value.begin(), value.end(), is_separator);
}

Cursor Field::attribute(const char* attribute_name) const {
  if (!has(attribute_name)) fail(fmt::format("lacks {}", attribute_name));
  const char* value = node_.attribute(attribute_name).value();
  return {*document_, fmt::format("{} of {}", attribute_name, name()), value, value};
}

bool Field::flag(const char* attribute_name) const {
  return has(attribute_name) && attribute(attribute_name).logical();
}

double Field::real_or_zero(const char* attribute_name) const {
  return has(attribute_name) ? attribute(attribute_name).real() : 0;
}

int Field::integer(const char* attribute_name, Index lowest, Index highest) const {
  return attribute(attribute_name).integer("its value", lowest, highest);
}

Cursor Field::text_of(pugi::xml_node node) const {
  return {*document_, name(), node.type() == pugi::node_pcdata ? node.value() : "", node_.name()};
}

Cursor Field::text() const { return text_of(node_.first_child()); }

Cursor Field::text_after() const {
  return Field{*document_, node_.parent()}.text_of(node_.next_sibling());
}

std::vector<double> Field::reals(Index count) const {
  Cursor numbers = text();
  auto values = numbers.reals(count);
  const bool announces_more = real_or_zero("size") > static_cast<double>(count);
  if (!numbers.at_end() && !announces_more) {
    numbers.fail(fmt::format("holds more than the {} numbers expected", count));
  }
  return values;
}

void Field::fail(const std::string& problem) const {
  document_->fail(node_.name(), name() + " " + problem);
}

void Field::refuse(const std::string& feature, const std::string& remedy) const {
  throw InputError{document_->location(node_.name()),
                   fmt::format("{}: {} are not supported. {}", name(), feature, remedy)};
}

Document::Document(std::string_view contents, std::string path)
    : contents_{contents}, path_{std::move(path)}, buffer_{contents} {
  if (contents.find("<PP_HEADER") == npos && contents.find("<PP_INFO") == npos) {
    throw InputError{location(nullptr), "this is not a UPF file: " + describe_foreign(contents)};
  }
  blank_out_prose(buffer_);
  // pugixml overwrites the last character. Without conversions, all others keep their places.
  buffer_ += '\0';
  const auto result =
      tree_.load_buffer_inplace(buffer_.data(), buffer_.size(),
                                pugi::parse_minimal | pugi::parse_fragment, pugi::encoding_utf8);
  if (result.status == pugi::status_ok) return;

  pugi::xml_node open = tree_;
  while (open.last_child().type() == pugi::node_element) open = open.last_child();
  const char* field = open == tree_ ? "the file" : open.name();
  const bool cut_short = contents.find('>', result.offset + 2) == npos;
  fail(buffer_.data() + result.offset,
       cut_short ? fmt::format("the file is cut short, at {}", field)
                 : fmt::format("a tag is malformed or unmatched, at {}", field));
}

Field Document::root() const { return {*this, is_version_2() ? tree_.child("UPF") : tree_.root()}; }

Location Document::location(const char* place) const {
  if (place == nullptr || std::less{}(place, buffer_.data()) ||
      std::greater{}(place, buffer_.data() + buffer_.size())) {
    return {path_};
  }
  const auto before = contents_.substr(0, place - buffer_.data());
  return {path_, 1 + static_cast<int>(std::count(before.begin(), before.end(), '\n'))};
}

void Document::fail(const char* place, const std::string& problem) const {
  throw InputError{location(place),
                   problem + ". The pseudopotential is damaged: download or generate it again."};
}

}  // namespace swell::upf
