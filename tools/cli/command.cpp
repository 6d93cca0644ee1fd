#include "command.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include <fmt/core.h>
#include <CLI/CLI.hpp>
#include <weft/version.hpp>

#include "manual.hpp"

namespace weft::cli {

struct Command::Tool {
  CLI::App app;
  Common common;
  Action chosen;
  /// By their subcommands' names.
  std::map<std::string, std::vector<std::string>*, std::less<>> command_lines;
};

namespace {

constexpr const char* common_group = "Common options";

void add_common_options(CLI::App& app, Common& common) {
  app.add_option("--device", common.device_selector,
                 "gpu, cpu, an index or part of a name (default: WEFT_DEVICE, else the strongest)")
      ->type_name("DEVICE")
      ->group(common_group);
  app.add_option("--cache-dir", common.cache_dir,
                 "The kernel cache (default: WEFT_CACHE_DIR, else the XDG cache folder)")
      ->type_name("FOLDER")
      ->group(common_group);
  app.add_flag("--json", common.json, "Write the result as JSON")->group(common_group);
}

template <class T>
CLI::Option* add_value(CLI::App& app, const std::string& names, T& target,
                       const std::string& help) {
  if constexpr (std::is_same_v<T, std::size_t> || std::is_same_v<T, std::optional<std::size_t>>) {
    // CLI11 would take -1 for a huge count, and 010 for eight.
    const auto store = [&target, names](const std::string& text) {
      target = parse_count(text, names);
    };
    return app.add_option_function<std::string>(names, store, help);
  } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
    // One value an option, so that "-I dir file.cl" leaves the file alone.
    return app.add_option(names, target, help)->allow_extra_args(!names.starts_with('-'));
  } else {
    return app.add_option(names, target, help);
  }
}

Synopsis synopsis_of(const CLI::App& app, const std::string& words) {
  Synopsis synopsis{.words = words, .summary = app.get_description(), .footer = app.get_footer()};
  for (const CLI::Option* option : app.get_options()) {
    Synopsis::Option& entry = synopsis.options.emplace_back();
    for (const std::string& name : option->get_snames()) entry.names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) entry.names.push_back("--" + name);
    if (option->get_items_expected_max() > 0) entry.value = option->get_type_name();
    entry.help = option->get_description();
    entry.required = option->get_required();
    entry.repeats = option->get_expected_max() > 1;
    entry.common = option->get_group() == common_group || option == app.get_help_ptr();
  }
  for (const CLI::App* sub : app.get_subcommands({})) {
    synopsis.subcommands.push_back(synopsis_of(*sub, words + " " + sub->get_name()));
  }
  return synopsis;
}

/// A flag that, like --version, prints something about the tool and ends the run.
void add_document(CLI::App& app, const std::string& flag, std::string (*write)(const Synopsis&),
                  const std::string& help) {
  const auto print = [&app, write] {
    std::cout << write(synopsis_of(app, app.get_name()));
    throw CLI::Success{};
  };
  app.add_flag_callback(flag, print, help);
}

}  // namespace

Command::Command(const std::string& summary, const std::string& examples)
    : tool_{std::make_shared<Tool>()}, app_{&tool_->app} {
  app_->name("weft")->description(summary)->footer("Examples:\n" + examples);
  app_->set_version_flag("--version", "weft " + std::string{version()});
  add_document(*app_, "--man-page", man_page, "Write the manual page, in roff");
  add_document(*app_, "--bash-completion", bash_completion, "Write the completion script for Bash");
  app_->allow_windows_style_options(false);  // A path may start with a slash there too.
  app_->get_formatter()->column_width(32);
  add_common_options(*app_, tool_->common);
}

Command Command::subcommand(const std::string& name, const std::string& summary,
                            const std::string& examples) {
  app_->require_subcommand(0, 1);
  CLI::App* sub = app_->add_subcommand(name, summary);
  sub->footer("Examples:\n" + examples);
  add_common_options(*sub, tool_->common);
  return {tool_, sub};
}

Command& Command::flag(const std::string& names, bool& target, const std::string& help) {
  app_->add_flag(names, target, help);
  return *this;
}

template <class T>
Command& Command::option(const std::string& names, T& target, const std::string& value_name,
                         const std::string& help) {
  add_value(*app_, names, target, help)->type_name(value_name);
  return *this;
}

template <class T>
Command& Command::required(const std::string& names, T& target, const std::string& value_name,
                           const std::string& help) {
  add_value(*app_, names, target, help)->type_name(value_name)->required();
  return *this;
}

#define WEFT_OPTION_TYPE(T)                                                         \
  template Command& Command::option(const std::string&, std::type_identity_t<T>&,   \
                                    const std::string&, const std::string&);        \
  template Command& Command::required(const std::string&, std::type_identity_t<T>&, \
                                      const std::string&, const std::string&);
WEFT_OPTION_TYPE(std::string)
WEFT_OPTION_TYPE(std::size_t)
WEFT_OPTION_TYPE(double)
WEFT_OPTION_TYPE(std::optional<std::string>)
WEFT_OPTION_TYPE(std::optional<std::size_t>)
WEFT_OPTION_TYPE(std::optional<double>)
WEFT_OPTION_TYPE(std::vector<std::string>)
#undef WEFT_OPTION_TYPE

// CLI11 would take "[a,b]" for two words, so it has this for the help alone.
Command& Command::command_line(std::vector<std::string>& target, const std::string& help) {
  tool_->command_lines[app_->get_name()] = &target;
  const auto refuse = [](const std::vector<std::string>& words) {
    throw CLI::ValidationError{fmt::format("write '--' before '{}'", words.front())};
  };
  app_->add_option_function<std::vector<std::string>>("program", refuse, help)
      ->type_name("-- PROGRAM ARG");
  return *this;
}

Command& Command::action(Action action) {
  app_->callback([tool = tool_.get(), action = std::move(action)] {
    if (!tool->chosen) tool->chosen = action;
  });
  return *this;
}

ExitStatus Command::run(int argc, const char* const* argv) {
  const auto help_command = [&] {
    std::string words = "weft";
    for (CLI::App* app = app_; !app->get_subcommands().empty();) {
      app = app->get_subcommands().front();
      words += " " + app->get_name();
    }
    return "try '" + words + " --help'";
  };
  const auto* const dashes = std::find(argv, argv + argc, std::string_view{"--"});
  const auto* const name =
      std::find_if(argv + 1, std::max(argv + 1, dashes), [&](const char* word) {
        return app_->get_subcommands([&](CLI::App* sub) { return sub->check_name(word); }).size() ==
               1;
      });
  if (name < dashes && dashes != argv + argc && tool_->command_lines.contains(*name)) {
    tool_->command_lines.at(*name)->assign(dashes + 1, argv + argc);
    argc = static_cast<int>(dashes - argv);
  }
  try {
    app_->parse(argc, argv);
  } catch (const CLI::Success& request) {
    app_->exit(request);
    return done;
  } catch (const CLI::ParseError& error) {
    throw UsageError{error.what(), help_command()};
  }
  if (!tool_->chosen) {
    std::cerr << app_->help();
    return wrong_usage;
  }
  return tool_->chosen(tool_->common);
}

std::size_t parse_count(std::string_view text, std::string_view what) {
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error == std::errc::result_out_of_range) {
    throw UsageError{fmt::format("{}: {} overflows 64 bits", what, text)};
  }
  if (error != std::errc{} || end != text.data() + text.size()) {
    throw UsageError{fmt::format("{}: '{}' is not a whole number of zero or more", what, text)};
  }
  return count;
}

std::vector<std::size_t> parse_counts(std::string_view text, std::string_view what) {
  std::vector<std::size_t> counts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find_first_of("xX,", start), text.size());
    counts.push_back(parse_count(text.substr(start, end - start), what));
    start = end + 1;
  }
  return counts;
}

Extent parse_extent(std::string_view text, std::string_view what) {
  const auto counts = parse_counts(text, what);
  if (counts.size() > 3) {
    throw UsageError{
        fmt::format("{}: '{}' has {} dimensions, and the most is 3", what, text, counts.size())};
  }
  Extent extent;
  std::ranges::copy(counts, extent.sizes.begin());
  extent.dimensions = static_cast<unsigned>(counts.size());
  return extent;
}

}  // namespace weft::cli
