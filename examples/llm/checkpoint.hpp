// The tensors of a Hugging Face folder, in model.safetensors or in the shards of its index.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include <weft/queue.hpp>
#include <weft/view.hpp>

#include "llm/safetensors.hpp"

namespace llm {

/// Whatever is wrong with the files throws FileError.
class Checkpoint {
 public:
  /// Reads the headers alone.
  explicit Checkpoint(std::filesystem::path folder);

  bool has(const std::string& name) const { return tensors_.contains(name); }
  /// Uploads a tensor in its stored type. Each can be taken once.
  weft::View take(weft::Queue& queue, const std::string& name, const weft::Shape& shape);
  /// A tensor that is left over is a part of the model that would not be run.
  void require_all_taken() const;

 private:
  struct Place {
    std::filesystem::path file;
    StoredTensor tensor;
  };

  std::filesystem::path folder_;
  std::map<std::string, Place> tensors_;
};

}  // namespace llm
