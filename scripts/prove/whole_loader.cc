// Loads a SavedModel with TensorFlow's C++ LoadSavedModel, as Serving does, and
// calls a signature some times, for whole_models.py.
//
// Usage: whole_loader MODEL COUNT. It reads a NameAttrList with the signature's key
// and its inputs, and writes an AttrValue that lists one with the outputs of each call.
#include <iostream>
#include <string>
#include <vector>

#include "tensorflow/cc/saved_model/loader.h"

namespace tf = tensorflow;

void Require(bool condition, const std::string& otherwise) {
  if (!condition) {
    std::cerr << otherwise << "\n";
    std::exit(1);
  }
}

void Require(const absl::Status& status) { Require(status.ok(), std::string(status.message())); }

int main(int argc, char** argv) {
  tf::NameAttrList request;
  Require(argc == 3 && request.ParseFromIstream(&std::cin), "usage: whole_loader MODEL COUNT <REQUEST");
  tf::SavedModelBundle bundle;
  Require(tf::LoadSavedModel(tf::SessionOptions(), tf::RunOptions(), argv[1], {"serve"}, &bundle));
  const tf::SignatureDef& signature = bundle.GetSignatures().at(request.name());
  Require(signature.inputs().size() == request.attr().size(), "the signature has other inputs");

  std::vector<std::pair<std::string, tf::Tensor>> feeds;
  for (const auto& [key, info] : signature.inputs()) {
    feeds.emplace_back(info.name(), tf::Tensor());
    Require(feeds.back().second.FromProto(request.attr().at(key).tensor()), "not a tensor: " + key);
  }
  std::vector<std::string> keys, fetches;
  for (const auto& [key, info] : signature.outputs()) {
    keys.push_back(key);
    fetches.push_back(info.name());
  }
  tf::AttrValue answers;
  for (int call = 0; call < std::stoi(argv[2]); ++call) {
    std::vector<tf::Tensor> outputs;
    Require(bundle.GetSession()->Run(feeds, fetches, {}, &outputs));
    auto& answer = *answers.mutable_list()->add_func()->mutable_attr();
    for (size_t i = 0; i < keys.size(); ++i) outputs[i].AsProtoField(answer[keys[i]].mutable_tensor());
  }
  std::cout << answers.SerializeAsString();
}
