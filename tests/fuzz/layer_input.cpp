// All that the layer reads: a transcript from the cache, and a program's options, source and log.
#include "../cache/fuzzing.hpp"
#include "layer/answers.hpp"
#include "layer/subject.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace weft::layer;
  using namespace weft::test;
  const std::string text = as_text(data, size);
  require_refusal_or_round_trip(resealed(transcript_format, text), [](std::string_view frame) {
    return encode_transcript(decode_transcript(frame));
  });

  // The options are the first line. Nothing in them or the source may throw.
  const std::size_t end = std::min(text.find('\n'), size);
  const std::string source = text.substr(end);
  const Subject subject = describe_source(source, text.substr(0, end), {{"a.h", source}});
  if (subject.input.uncertain.empty() && subject.input.key_parts.empty()) std::abort();
  for (const weft::Diagnostic& diagnostic : weft::source::parse_log(text))
    subject.locate(diagnostic);
  return 0;
}
