#include "source/cuda/parser.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

namespace weft::source::cuda {
namespace {

// Bounds the time that specialising, backtracking and parsing again can take.
constexpr std::size_t max_lexemes_read = 20'000'000;
constexpr std::size_t max_reads_per_lexeme = 500;

// Kernels are found by name, so none of those that share one can be had.
std::map<std::string, Refusal> ambiguous_kernels(const File& file) {
  std::set<std::string> names;
  std::map<std::string, Refusal> ambiguous;
  for (const Function& function : file.functions) {
    if (!function.is_kernel || !function.body || names.insert(function.name).second) continue;
    ambiguous.try_emplace(
        function.name, function.at,
        fmt::format("there is another kernel called '{}', and kernels are found by name",
                    function.name));
  }
  return ambiguous;
}

}  // namespace

Survey parse(Lexemes& lexemes, Module& module,
             const std::function<bool(std::size_t kernel)>& is_wanted) {
  File file{.module = module, .lexemes = lexemes};
  file.runtime = file.add_scope(nullptr);
  file.runtime->symbols["std"].members = file.runtime;
  file.global = file.add_scope(file.runtime);
  Parser{file, 0, file.runtime}.declarations(lexemes.first_of_text);
  // Those of the runtime's functions that need doubles are not worth a warning.
  file.survey = {};
  Parser parser{file, lexemes.first_of_text, file.global};
  parser.declarations(lexemes.all.size() - 1);

  const auto ambiguous = ambiguous_kernels(file);
  std::vector<KernelEntry>& kernels = file.survey.kernels;
  for (Function& function : file.functions) {
    if (!function.is_kernel || !function.body) continue;
    KernelEntry& kernel = kernels.emplace_back(KernelEntry{function.name});
    try {
      if (ambiguous.contains(function.name)) throw Refusal{ambiguous.at(function.name)};
      if (is_wanted(kernels.size() - 1)) parser.specialise(function, {}, function.at);
    } catch (const Refusal& refusal) {
      kernel.refusal = refusal;
    }
  }
  return std::move(file.survey);
}

Parser::Nested::Nested(Parser& parser) : file_{parser.file_} {
  if (file_.nesting >= max_nesting) throw Refusal{parser.here(), "this is nested too deeply"};
  ++file_.nesting;
}

const Lexeme& Parser::lexeme(std::size_t index) const {
  const std::vector<Lexeme>& all = file_.lexemes.all;
  if (++file_.lexemes.reads > max_lexemes_read + max_reads_per_lexeme * all.size()) {
    throw Refusal{all.back().at, "the device code is too large to translate"};
  }
  return all[std::min(index, all.size() - 1)];
}

const Lexeme& Parser::take() {
  const Lexeme& taken = peek();
  if (taken.kind == Token::Kind::end) throw Refusal{taken.at, "the file ends too early"};
  ++next_;
  return taken;
}

bool Parser::next_is(std::initializer_list<std::string_view> spellings) const {
  return std::ranges::count(spellings, peek().text) != 0;
}

bool Parser::accept(std::string_view spelling) {
  if (!peek().is(spelling)) return false;
  ++next_;
  return true;
}

void Parser::expect(std::string_view spelling) {
  if (accept(spelling)) return;
  // As compilers do, point at the line that lacks its semicolon and not at the next.
  if (const Lexeme& last = lexeme(next_ - 1); spelling == ";" && last.at.line != here().line) {
    throw Refusal{{last.at.line, last.at.column + last.text.size()}, "expected ';'"};
  }
  expected(fmt::format("'{}'", spelling));
}

void Parser::expected(std::string_view what) const {
  const Lexeme& found = peek();
  if (found.kind == Token::Kind::end) {
    throw Refusal{found.at, fmt::format("expected {} before the end of the file", what)};
  }
  throw Refusal{found.at, fmt::format("expected {} before '{}'", what, found.text)};
}

std::size_t Parser::after_group(std::size_t index) const {
  const Lexeme& open = lexeme(index);
  const std::string_view close = open.is("(") ? ")" : open.is("[") ? "]" : "}";
  for (std::size_t depth = 0; lexeme(index).kind != Token::Kind::end; ++index) {
    if (lexeme(index).is(open.text)) ++depth;
    if (lexeme(index).is(close) && --depth == 0) return index + 1;
  }
  throw Refusal{open.at, fmt::format("this '{}' is never closed", open.text)};
}

void Parser::skip_group_or_lexeme() {
  if (next_is({"(", "{", "["})) {
    next_ = after_group(next_);
  } else {
    take();
  }
}

std::string Parser::identifier() {
  if (!peek().is_identifier()) expected("a name");
  return take().text;
}

Name Parser::name() {
  Name name{.at = here()};
  const bool is_global = accept("::");
  name.text = identifier();
  name.symbol = (is_global ? file_.global : scope_)->find(name.text);
  if (name.symbol != nullptr) {
    name.library = name.symbol->library;
  } else if (!why_unsupported(name.text).empty()) {
    name.library = name.text;
  }
  while (peek().is("::") && peek(1).is_identifier()) {
    if (name.qualifier.empty()) name.qualifier = name.text;
    Scope* members = name.symbol == nullptr ? nullptr : name.symbol->inside();
    take();
    name.text = identifier();
    // What lies inside a refused struct is refused for the same reason.
    const bool is_refused = members == nullptr && name.symbol != nullptr && name.symbol->refusal;
    if (!is_refused) name.symbol = members == nullptr ? nullptr : members->find_here(name.text);
    name.may_be_builtin = members == file_.runtime;
  }
  return name;
}

void Parser::refuse_name(const Name& name) const {
  if (name.symbol != nullptr && name.symbol->refusal) {
    Refusal refusal = *name.symbol->refusal;
    if (routine_ != nullptr) refusal.needed_at = name.at;
    throw refusal;
  }
  if (name.symbol != nullptr && name.symbol->is_host_only) {
    throw Refusal{name.at, fmt::format("'{}' belongs to the host: mark it __device__, or pass its "
                                       "value to the kernel",
                                       name.text)};
  }
  const std::string& first = name.qualifier.empty() ? name.text : name.qualifier;
  const std::string whole = name.qualifier.empty() ? first : first + "::" + name.text;
  const std::string_view reason =
      first == "std" ? "the standard library is not supported"
                     : why_unsupported(name.library.empty() ? first : name.library);
  if (!reason.empty()) throw Refusal{name.at, fmt::format("'{}': {}", whole, reason)};
  if (!scope_->library.empty()) {
    throw Refusal{name.at, fmt::format("'{}' is not declared, unless by '{}', and {}", whole,
                                       scope_->library, why_unsupported(scope_->library))};
  }
  throw Refusal{name.at, fmt::format("'{}' is not declared{}", whole,
                                     whole.starts_with("__") ? ", or not supported" : "")};
}

Symbol& Parser::declare(const std::string& name, Position at) {
  Symbol& symbol = scope_->symbols[name];
  if (routine_ != nullptr && (symbol.variable != nullptr || symbol.constant)) {
    throw Refusal{at, fmt::format("'{}' is declared twice", name)};
  }
  symbol = {.tag = symbol.tag, .members = symbol.members};
  return symbol;
}

}  // namespace weft::source::cuda
