// The layer that both versions of UPF share: tagged fields that hold Fortran numbers. Whatever is
// wrong is reported with its file, line and field.
#pragma once

#include <pugixml.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/types.hpp"

namespace swell::upf {

class Document;

/// Reads the words of a field or attribute in turn.
class Cursor {
 public:
  Cursor(const Document& document, std::string field, std::string_view text, const char* start)
      : document_{&document}, field_{std::move(field)}, text_{text}, place_{start} {}

  std::string word();
  bool logical();
  double real();
  /// An integer from `lowest` to `highest`; `meaning` names it in a message.
  int integer(const std::string& meaning, Index lowest, Index highest);
  std::vector<double> reals(Index count);

  /// The next line that is not blank, from where the cursor stands.
  std::string_view line();
  /// The same as a cursor, for the lines of version 1 that end in prose.
  Cursor record();
  bool at_end();

  [[noreturn]] void fail(const std::string& problem) const;

 private:
  std::string_view token();

  const Document* document_;
  std::string field_;
  std::string_view text_;
  /// What was read last.
  const char* place_;
};

/// A tag, its attributes and its contents.
class Field {
 public:
  Field(const Document& document, pugi::xml_node node) : document_{&document}, node_{node} {}

  std::optional<Field> find(const std::string& name) const;
  Field child(const std::string& name) const;
  /// The children called `stem` or `stem`.anything, in order, of which there must be `count`.
  std::vector<Field> children(const std::string& stem, Index count) const;

  bool has(const char* attribute_name) const;
  Cursor attribute(const char* attribute_name) const;
  /// False if absent.
  bool flag(const char* attribute_name) const;
  double real_or_zero(const char* attribute_name) const;
  int integer(const char* attribute_name, Index lowest, Index highest) const;

  /// The text at the start of this field, and the text that follows its closing tag.
  Cursor text() const;
  Cursor text_after() const;
  /// The whole text as numbers.
  std::vector<double> reals(Index count) const;

  [[noreturn]] void fail(const std::string& problem) const;
  [[noreturn]] void refuse(const std::string& feature, const std::string& remedy) const;

 private:
  std::string name() const;
  Cursor text_of(pugi::xml_node node) const;

  const Document* document_;
  pugi::xml_node node_;
};

class Document {
 public:
  /// `contents` must outlive the document.
  Document(std::string_view contents, std::string path);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;
  ~Document() = default;

  /// Version 2 has a <UPF> root; version 1 has none.
  bool is_version_2() const { return !tree_.child("UPF").empty(); }
  /// The parent of PP_HEADER.
  Field root() const;

  /// `place` points into the parsed text, or is null for the whole file.
  Location location(const char* place) const;
  [[noreturn]] void fail(const char* place, const std::string& problem) const;

 private:
  std::string_view contents_;
  std::string path_;
  /// The copy that pugixml cuts into names and texts.
  std::string buffer_;
  pugi::xml_document tree_;
};

}  // namespace swell::upf
