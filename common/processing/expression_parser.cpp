// Reads an expression by recursive descent, with Python's precedence.

#include <algorithm>
#include <array>
#include <charconv>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/processing/expression.hpp"

namespace teravox {
namespace {

using Spelling = std::pair<std::string_view, Operator>;

constexpr std::array<Spelling, 11> named_functions{{{"where", Operator::where},
                                                    {"abs", Operator::abs},
                                                    {"sqrt", Operator::sqrt},
                                                    {"exp", Operator::exp},
                                                    {"log", Operator::log},
                                                    {"log10", Operator::log10},
                                                    {"hypot", Operator::hypot},
                                                    {"atan2", Operator::atan2},
                                                    {"minimum", Operator::minimum},
                                                    {"maximum", Operator::maximum},
                                                    {"isnan", Operator::isnan}}};

/// The operators between a comparison and a sign, with those that bind least first.
constexpr std::array<std::array<Spelling, 2>, 4> infix_levels{
    {{{{"|", Operator::logical_or}, {}}},
     {{{"&", Operator::logical_and}, {}}},
     {{{"+", Operator::add}, {"-", Operator::subtract}}},
     {{{"*", Operator::multiply}, {"/", Operator::divide}}}}};

/// Those with a > swap their operands.
constexpr std::array<Spelling, 6> comparisons{{{"<=", Operator::less_or_equal},
                                               {">=", Operator::less_or_equal},
                                               {"<", Operator::less},
                                               {">", Operator::less},
                                               {"==", Operator::equal},
                                               {"!=", Operator::not_equal}}};

bool is_decimal_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_name_letter(char letter) {
  return is_decimal_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

class ExpressionParser {
 public:
  ExpressionParser(std::string_view text, const std::vector<std::string>& names)
      : text_(text), names_(names) {}

  Expression parse() {
    if (text_.size() > Expression::most_bytes)
      fail(Expression::most_bytes, "it may have " + count_of(Expression::most_bytes, "character"));
    const int whole = comparison();
    if (skip_spaces() < text_.size()) fail_here("an operator");
    const Node root = result_.nodes[whole];
    result_.nodes.push_back(root);
    require_float(whole, 0);
    return result_;
  }

 private:
  using Node = Expression::Node;

  static std::string count_of(std::size_t most, const char* thing) {
    return std::to_string(most) + ' ' + thing + "s at the most";
  }

  [[nodiscard]] std::string place_text(std::size_t place) const {
    const std::string_view before = text_.substr(0, place);
    return "the expression, line " + std::to_string(1 + std::ranges::count(before, '\n')) +
           ", column " + std::to_string(place - before.rfind('\n')) + ": ";
  }
  [[noreturn]] void fail(std::size_t place, const std::string& cause) const {
    throw Error(place_text(place) + cause, Fault::usage);
  }
  [[noreturn]] void fail_here(const std::string& expected) {
    if (skip_spaces() == text_.size()) fail(at_, "it ends where " + expected + " should be");
    if (static_cast<unsigned char>(text_[at_]) > '~')
      fail(at_, "this character is not ASCII; type a plain one, such as - or *");
    const std::string_view found = word().empty() ? text_.substr(at_, 1) : word();
    std::string hint;
    if (found == "^") hint = "; a power is written **";
    if (found == "=") hint = "; equality is written ==";
    if (is_among(found, {"and", "or", "!"})) hint = "; write &, | and ~, as in (a > 0) & (b > 0)";
    fail(at_,
         "'" + printable(found.substr(0, 40)) + "' stands where " + expected + " should be" + hint);
  }

  std::size_t skip_spaces() {
    return at_ = std::min(text_.size(), text_.find_first_not_of(" \t\r\n", at_));
  }
  bool take(std::string_view symbol) {
    if (symbol.empty() || !text_.substr(skip_spaces()).starts_with(symbol)) return false;
    at_ += symbol.size();
    return true;
  }
  template <class Spellings>
  const Spelling* take_one_of(const Spellings& spellings) {
    const auto found =
        std::ranges::find_if(spellings, [this](const Spelling& one) { return take(one.first); });
    return found == spellings.end() ? nullptr : &*found;
  }
  [[nodiscard]] std::string_view word() const {
    const std::string_view rest = text_.substr(at_);
    return {rest.begin(), std::ranges::find_if_not(rest, is_name_letter)};
  }

  int add(Node node) {
    result_.nodes.push_back(std::move(node));
    return static_cast<int>(result_.nodes.size()) - 1;
  }
  int constant(double value) { return add({.kind = Operand::Kind::constant, .value = value}); }
  [[nodiscard]] bool is_constant(int node) const {
    return result_.nodes[node].kind == Operand::Kind::constant;
  }

  /// Otherwise every voxel would silently become blank or 0.
  void require_float(int node, std::size_t place) const {
    const double size = std::abs(result_.nodes[node].value);
    if (size > FLT_MAX || (size > 0 && size < FLT_MIN))
      fail(place, "a number is beyond the range of float32, which is 1.2e-38 to 3.4e38");
  }

  int apply(Operator operation, const std::vector<int>& operands, std::size_t place) {
    if (std::ranges::all_of(operands, [this](int one) { return is_constant(one); })) {
      std::array<double, 3> values{};
      std::ranges::transform(operands, values.begin(),
                             [this](int one) { return result_.nodes[one].value; });
      return constant(result_of(operation, values[0], values[1], values[2]));
    }
    int operations = 1;
    for (const int operand : operands) {
      require_float(operand, place);
      operations += result_.nodes[operand].operations;
    }
    if (operations > Expression::most_operations)
      fail(place, "it may have " + count_of(Expression::most_operations, "operation"));
    return add({.operation = operation, .operands = operands, .operations = operations});
  }

  /// As in Python, a < b < c means (a < b) & (b < c).
  int comparison() {
    int left = infix(0);
    std::optional<int> chain;
    while (true) {
      const bool follows_logic = left == bare_logic_;
      const std::size_t place = skip_spaces();
      const Spelling* const sign = take_one_of(comparisons);
      if (sign == nullptr) return chain.value_or(left);
      const int right = infix(0);
      const std::string trap =
          "& and | bind more tightly than a comparison; use parentheses, as in (a > 0) & (b > 0)";
      if (chain && follows_logic) fail(place, trap);
      if (result_.warnings.empty() && (follows_logic || right == bare_logic_))
        result_.warnings.push_back(place_text(place) + trap);
      const int truth =
          apply(sign->second,
                sign->first[0] == '>' ? std::vector{right, left} : std::vector{left, right}, place);
      chain = chain ? apply(Operator::logical_and, {*chain, truth}, place) : truth;
      left = right;
    }
  }

  int infix(std::size_t level) {
    if (level == infix_levels.size()) return signed_factor();
    int left = infix(level + 1);
    while (const Spelling* const sign = take_one_of(infix_levels.at(level))) {
      const std::size_t place = at_ - 1;
      left = apply(sign->second, {left, infix(level + 1)}, place);
      if (level < 2) bare_logic_ = left;
    }
    return left;
  }

  /// Every kind of nesting passes through here.
  int signed_factor() {
    const std::size_t place = skip_spaces();
    if (++depth_ > Expression::most_depth + 1)
      fail(place, "it may be nested to " + count_of(Expression::most_depth, "level"));
    constexpr std::array<Spelling, 3> signs{
        {{"-", Operator::negate}, {"+", Operator::copy}, {"~", Operator::logical_not}}};
    const Spelling* const sign = take_one_of(signs);
    const int node = sign != nullptr ? apply(sign->second, {signed_factor()}, place) : power();
    --depth_;
    return node;
  }

  int power() {
    const int base = atom();
    const std::size_t place = skip_spaces();
    if (!take("**")) return base;
    const int exponent = signed_factor();
    if (is_constant(exponent) && result_.nodes[exponent].value == 2)
      return apply(Operator::square, {base}, place);
    return apply(Operator::power, {base, exponent}, place);
  }

  int atom() {
    if (take("(")) {
      const int inside = comparison();
      if (!take(")")) fail_here("an operator or a closing parenthesis");
      bare_logic_ = -1;
      return inside;
    }
    const std::size_t place = at_;
    const std::string_view name = word();
    if (text_.substr(at_).starts_with('.') || (!name.empty() && is_decimal_digit(name[0])))
      return number();
    if (name.empty()) fail_here("a number, a name or a parenthesis");
    at_ += name.size();
    const auto* const function = std::ranges::find(named_functions, name, &Spelling::first);
    if (function != named_functions.end()) return call(*function, place);
    if (name == "nan") return constant(std::nan(""));
    if (is_among(name, {"x", "y", "z"}))
      return add({.kind = Operand::Kind::coordinate, .index = name[0] - 'x'});
    if (const auto input = std::ranges::find(names_, name); input != names_.end())
      return add({.kind = Operand::Kind::input, .index = static_cast<int>(input - names_.begin())});
    const std::string shown(name.substr(0, 40));
    if (!take("(")) fail(place, "no input is called " + shown + "; add " + shown + "=CUBE");
    std::string known;
    for (const Spelling& one : named_functions) known += ' ' + std::string(one.first);
    fail(place, "there is no function " + shown + "; choose from" + known);
  }

  int number() {
    double value = 0;
    const auto [end, fault] = std::from_chars(&text_[at_], text_.data() + text_.size(), value);
    if (fault != std::errc()) fail(at_, "this number cannot be read");
    at_ = static_cast<std::size_t>(end - text_.data());
    return constant(value);
  }

  int call(const Spelling& function, std::size_t place) {
    const std::string name(function.first);
    if (!take("(")) fail_here("the opening parenthesis of " + name);
    std::vector<int> operands{comparison()};
    while (take(",")) operands.push_back(comparison());
    if (!take(")")) fail_here("an operator, a comma or a closing parenthesis");
    if (const int wanted = operands_of(function.second); wanted != std::ssize(operands))
      fail(place, name + " takes " + std::to_string(wanted) + (wanted == 1 ? " value" : " values"));
    return apply(function.second, operands, place);
  }

  std::string_view text_;
  const std::vector<std::string>& names_;
  std::size_t at_ = 0;
  int depth_ = 0;
  int bare_logic_ = -1;  ///< This is the last & or | that no parentheses have closed.
  Expression result_;
};

}  // namespace

Expression Expression::parse(std::string_view text, const std::vector<std::string>& names) {
  return ExpressionParser(text, names).parse();
}

bool Expression::is_free_name(std::string_view name) {
  return !name.empty() && !is_decimal_digit(name[0]) && std::ranges::all_of(name, is_name_letter) &&
         !is_among(name, {"x", "y", "z", "nan"}) &&
         std::ranges::count(named_functions, name, &Spelling::first) == 0;
}

}  // namespace teravox
