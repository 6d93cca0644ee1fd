#include <algorithm>
#include <array>

#include <weft/doctor.hpp>

#include "commands.hpp"
#include "json.hpp"
#include "output.hpp"

namespace weft::cli {
namespace {

struct DoctorArguments {
  double timeout_seconds = std::chrono::duration<double>{DoctorOptions{}.time_limit}.count();
  std::optional<std::string> probe;
};

struct LevelLook {
  std::string_view word;
  Style style;
};

LevelLook look_of(Finding::Level level) {
  constexpr std::array<LevelLook, 4> looks{{{"ok", Style::green},
                                            {"note", Style::dim},
                                            {"warning", Style::yellow},
                                            {"error", Style::red}}};
  return looks[static_cast<std::size_t>(level)];
}

/// Writes the last `limit` lines of the text under a finding's subject.
void print_finding_lines(std::string_view text, std::string_view prefix, std::size_t limit = 99) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (!line.empty()) lines.push_back(line);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  for (std::size_t i = lines.size() - std::min(lines.size(), limit); i < lines.size(); ++i) {
    print("         {}{}\n", prefix, lines[i]);
  }
}

void print_finding(const Finding& finding) {
  const LevelLook look = look_of(finding.level);
  std::fputs(styled(fmt::format("{:9}", look.word), look.style).c_str(), stdout);
  print("{}\n", finding.subject);
  print_finding_lines(finding.message, "");
  print_finding_lines(finding.output, "| ", 8);
  print_finding_lines(finding.advice, "-> ");
}

Json finding_json(const Finding& finding) {
  return {{"level", look_of(finding.level).word},
          {"kind", finding.kind},
          {"subject", finding.subject},
          {"message", finding.message},
          {"advice", finding.advice},
          {"output", finding.output}};
}

ExitStatus status_of(const Diagnosis& diagnosis) {
  ExitStatus status = done;
  for (const Finding& finding : diagnosis.findings) {
    if (finding.level != Finding::Level::error) continue;
    if (finding.kind == "selection") return no_device;
    status = job_failed;
  }
  return diagnosis.has_working_device ? status : no_device;
}

ExitStatus run_doctor(const DoctorArguments& arguments, const Common& common) {
  const Diagnosis diagnosis =
      diagnose(common.doctor_options(arguments.timeout_seconds, "--timeout"));
  const ExitStatus status = status_of(diagnosis);
  if (common.json) {
    Json findings = Json::array();
    for (const Finding& finding : diagnosis.findings) findings.push_back(finding_json(finding));
    print_json({{"ok", status == done},
                {"has_working_device", diagnosis.has_working_device},
                {"findings", findings}});
    return status;
  }
  for (const Finding& finding : diagnosis.findings) print_finding(finding);
  print("\n{}\n", status == done        ? "OpenCL works."
                  : status == no_device ? "There is no usable device."
                                        : "A device works, but there are errors to put right.");
  return status;
}

ExitStatus serve_probe(const std::string& request) {
  try {
    run_probe(request);
  } catch (const InvalidArgument& error) {
    throw UsageError{error.what()};
  }
  return done;
}

}  // namespace

void add_doctor_command(Command& tool) {
  const auto arguments = std::make_shared<DoctorArguments>();
  tool.subcommand("doctor", "Say why a device is missing or broken, and what to do",
                  "  weft doctor\n"
                  "  weft doctor --device gpu --timeout 60")
      .option("--timeout", arguments->timeout_seconds, "SECONDS",
              fmt::format("When one step of a driver counts as hung (default: {})",
                          arguments->timeout_seconds))
      .option("--probe", arguments->probe, "REQUEST", "Used by doctor for its child processes")
      .action([arguments](const Common& common) {
        return arguments->probe ? serve_probe(*arguments->probe) : run_doctor(*arguments, common);
      });
}

}  // namespace weft::cli
