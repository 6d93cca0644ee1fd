#include "layer/step.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "program/record.hpp"

namespace weft::layer {
namespace {

struct StepNames {
  const char* key;
  const char* call;
};
constexpr StepNames step_names[] = {
    {"build", "clBuildProgram"}, {"compile", "clCompileProgram"}, {"link", "clLinkProgram"}};

/// An entry of the layer's has one note, which is its transcript. Its key has a part that the
/// library's own lack, so they never meet.
Transcript transcript_in(const cache::Entry& entry) {
  if (entry.notes.size() != 1) throw cache::FormatError{"it has no transcript"};
  return decode_transcript(entry.notes.front());
}

std::string log_in(const Transcript& transcript) {
  const Answer* log = find_answer(transcript, {CL_PROGRAM_BUILD_LOG});
  return log != nullptr && !base::trim(log->text()).empty() ? log->text() : "";
}

class StepRunner {
 public:
  StepRunner(const Session& session, const Step& step) : session_{session}, step_{step} {
    program::Input input = subject_.input;
    input.key_parts.push_back({"layer", names_.key});
    doubt_ = input.uncertain;
    for (std::size_t i = 0; i < session.size(); ++i) {
      const program::Target target = session.target(i);
      const program::Compiler compiler = program::identify_compiler(target);
      if (doubt_.empty()) doubt_ = doubt_about(compiler);
      records_.push_back(program::start_record(input, target.device, compiler));
      result_.build.devices.push_back({target.device.native()});
    }
  }

  StepResult run() && {
    obtain();
    for (std::size_t i = 0; i < records_.size(); ++i) publish(i);
    return std::move(result_);
  }

 private:
  std::string doubt_about(const program::Compiler& compiler) const {
    for (const KeyPart& part : compiler.key_parts) {
      const bool adds_folder = (' ' + part.value).find(" -I") != std::string::npos;
      if ((subject_.has_headers || subject_.with_traps) && adds_folder)
        return fmt::format("the driver also looks for headers where its {} says", part.name);
    }
    return compiler.doubt;
  }

  void obtain() {
    if (doubt_.empty() && load()) return;
    if (std::string why = store_.why_off(); !why.empty()) doubt_ = std::move(why);
    if (!doubt_.empty()) {
      notes_.push_back("built without the cache: " + doubt_);
      return call_driver({});
    }
    // Whoever held the lock may have compiled it meanwhile. One lock cannot deadlock.
    const cache::Lock lock = store_.lock(records_.front().key);
    if (load()) return;
    if (!why_unusable_.empty()) notes_.push_back(why_unusable_);
    outcome_ = CacheResult::miss;
    call_driver(salt());
    if (result_.driver.status != CL_SUCCESS) return;
    try {
      save();
    } catch (const Error& error) {
      outcome_ = CacheResult::off;
      notes_.push_back(fmt::format("not cached: {}", error.what()));
    }
  }

  bool load() {
    std::vector<std::string> binaries;
    std::vector<Transcript> transcripts;
    for (std::size_t i = 0; i < records_.size(); ++i) {
      std::string flaw;
      auto entry = store_.load(records_[i].key, &flaw);
      try {
        if (entry) transcripts.push_back(transcript_in(*entry));
      } catch (const cache::FormatError& error) {
        flaw = error.what();
      }
      if (!flaw.empty()) why_unusable_ = "the cached entry was not used: " + flaw;
      if (!entry || !flaw.empty()) return false;
      program::unshare_folder(program::launch_cache_of(session_.target(i).device), entry->binary);
      binaries.push_back(std::move(entry->binary));
    }
    const Answer* type = find_answer(transcripts.front(), {CL_PROGRAM_BINARY_TYPE});
    const bool is_executable = type != nullptr && type->value<cl_program_binary_type>() ==
                                                      CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    result_.build.stand_in = session_.load(binaries, is_executable, step_.options);
    if (result_.build.stand_in.get() == nullptr) {
      why_unusable_ = "the driver refused the cached binary";
      return false;
    }
    outcome_ = CacheResult::hit;
    for (std::size_t i = 0; i < records_.size(); ++i) {
      result_.build.devices[i].key = records_[i].key;
      result_.build.devices[i].transcript = std::move(transcripts[i]);
      keep_launch_code(i, binaries[i]);
    }
    return true;
  }

  /// A driver's own cache may overlook a header, a variable or a new compiler, and would then
  /// answer a miss with stale code. This option tells such builds apart there.
  std::string salt() const {
    const bool keeps_programs = session_.target(0).device.state()->quirks.launch_cache != nullptr;
    if (step_.kind == Step::Kind::link || !(subject_.has_headers || keeps_programs)) return {};
    return "-DWEFT_BUILD_ID=" + records_.front().key;
  }

  void call_driver(const std::string& salt) {
    const std::string salted =
        salt + (step_.options != nullptr ? ' ' + std::string{step_.options} : "");
    result_.driver = step_.call_driver(salt.empty() ? step_.options : salted.c_str());
    if (result_.driver.program == nullptr) return;
    result_.build.added_option = salt;
    for (Build::OnDevice& own : result_.build.devices)
      own.transcript = transcribe_log(result_.driver.program, own.device, salt);
  }

  /// Throws Error unless the driver has read just what the key covers.
  void check_key() const {
    if (!subject_.has_headers && !subject_.with_traps) return;
    if (step_.describe().input.key_parts != subject_.input.key_parts)
      throw Error{"a header changed while the driver compiled"};
    if (!subject_.with_traps) return;
    const cl::Program probe{session_.core().handle, subject_.with_traps->text};
    const std::string flags = base::join(subject_.with_traps->flags, " ") + " -w";
    for (const Build::OnDevice& own : result_.build.devices) {
      if (clCompileProgram(probe.get(), 1, &own.device, flags.c_str(), 0, nullptr, nullptr, nullptr,
                           nullptr) != CL_SUCCESS) {
        throw Error{"the driver may have included a file that Weft did not find"};
      }
    }
  }

  void save() {
    check_key();
    const cl::Program built{result_.driver.program, true};
    for (std::size_t i = 0; i < records_.size(); ++i) {
      result_.build.devices[i].key = records_[i].key;
      const Device& device = session_.target(i).device;
      if (device.state()->quirks.binary_spoils_variables &&
          program::reports_variables(built, device))
        throw Error{"this driver would not initialise the program's variables once asked for it"};
    }
    const auto type = binary_type_of(built.get(), result_.build.devices.front().device);
    Transcript shared = transcribe_kernels(built.get(), type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    shared.push_back({{CL_PROGRAM_BINARY_TYPE}, Answer::of(type)});
    for (std::size_t i = 0; i < records_.size(); ++i) save_for(i, built, shared);
  }

  void save_for(std::size_t index, const cl::Program& built, Transcript transcript) {
    const Build::OnDevice& own = result_.build.devices[index];
    transcript.insert(transcript.end(), own.transcript.begin(), own.transcript.end());
    transcript.push_back(
        {{CL_PROGRAM_BUILD_STATUS},
         ask(clGetProgramBuildInfo, built.get(), own.device, CL_PROGRAM_BUILD_STATUS)});
    const cache::Entry entry{.binary = program::fetch_binary(session_.target(index), built),
                             .source = subject_.source,
                             .log = log_in(transcript),
                             .notes = {encode_transcript(transcript)},
                             .name = records_[index].name,
                             .device = records_[index].device};
    if (entry.binary.empty()) throw Error{"the driver gave no binary"};
    if (!store_.save(own.key, entry)) throw Error{"the entry could not be written"};
    keep_launch_code(index, entry.binary);
  }

  void keep_launch_code(std::size_t index, std::string_view binary) {
    result_.build.launch_code.push_back(
        program::LaunchCodeKeeper::watch(program::launch_cache_of(session_.target(index).device),
                                         binary, store_, records_[index].key));
  }

  void publish(std::size_t index) {
    BuildRecord& record = records_[index];
    record.ok = result_.driver.status == CL_SUCCESS;
    record.cache = outcome_;
    record.notes = notes_;
    record.log = log_in(result_.build.devices[index].transcript);
    for (Diagnostic& diagnostic : source::parse_log(record.log))
      record.diagnostics.push_back(subject_.locate(std::move(diagnostic)));
    const auto errors =
        std::ranges::count(record.diagnostics, Diagnostic::Severity::error, &Diagnostic::severity);
    if (!record.ok && errors == 0) {
      record.diagnostics.push_back(
          {.message = fmt::format("{} failed with {}", names_.call,
                                  device::describe_status(result_.driver.status))});
    }
    session_.publish(std::move(record), subject_.source);
  }

  const Session& session_;
  const Step& step_;
  const StepNames names_ = step_names[static_cast<std::size_t>(step_.kind)];
  const cache::Store& store_ = session_.core().cache;
  const Subject subject_ = step_.describe();
  /// In the order of the session's devices, as are the build's.
  std::vector<BuildRecord> records_;
  StepResult result_;
  CacheResult outcome_ = CacheResult::off;
  std::string doubt_;
  std::string why_unusable_;
  std::vector<std::string> notes_;
};

}  // namespace

StepResult run_step(const Session& session, const Step& step) {
  return StepRunner{session, step}.run();
}

}  // namespace weft::layer
