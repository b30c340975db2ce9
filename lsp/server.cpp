#include "lsp/server.h"

#include <filesystem>
#include <future>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "lsp/diagnostics.h"
#include "lsp/protocol.h"
#include "lsp/symbols.h"
#include "support/cache_folder.h"
#include "support/error.h"
#include "support/output_file.h"

namespace graft::lsp {
namespace {

using Json = nlohmann::json;

enum ErrorCode : int { kParseError = -32700, kMethodNotFound = -32601, kRequestFailed = -32803 };
enum CompletionKind : int { kMethod = 2, kFunction = 3, kClass = 7, kModule = 9, kKeyword = 14 };

constexpr const char* kKeywords[] = {"after", "before", "choose", "class",    "example", "forbid",
                                     "fuse",  "helper", "if",     "import",   "inexact", "let",
                                     "makes", "on",     "once",   "op",       "pattern", "phase",
                                     "rule",  "table",  "unless", "unshared", "use",     "version"};

/// `part` is a view into `text`.
Json range_of(std::string_view text, std::string_view part) {
  const auto at = [&](const char* place) {
    const Position position = position_of(text, static_cast<size_t>(place - text.data()));
    return Json{{"line", position.line}, {"character", position.character}};
  };
  return {{"start", at(part.data())}, {"end", at(part.data() + part.size())}};
}

Json markdown(const DeclaredName& name) {
  const Declaration& declaration = name.declaration;
  // A phase is too long to show, so only its comment and head are.
  const size_t end =
      declaration.keyword == "phase"
          ? declaration.text.find('{', declaration.name.data() - declaration.text.data())
          : std::string_view::npos;
  return {{"kind", "markdown"},
          {"value", "````graft\n" + std::string(declaration.text.substr(0, end)) + "\n````"}};
}

/// Shipped files are inside the program, so the editor gets a copy.
std::string openable_path(const DeclaringFile& file) {
  if (!file.is_shipped) return file.path;
  const std::string path = cache_folder("patterns") / file.path;
  write_file_atomically(path, file.text);
  return path;
}

class Server {
 public:
  Server(const std::function<void(std::string_view)>& send, std::string_view version)
      : send_(send), version_(version) {}

  int run(std::istream& in) {
    while (const std::optional<std::string> body = read_message(in)) {
      const Json message = Json::parse(*body, nullptr, false);
      const std::lock_guard lock(mutex_);
      if (!message.is_object()) {
        fail(nullptr, kParseError, "this is not a JSON object");
      } else if (message.contains("method")) {
        if (message["method"] == "exit") break;
        handle(message);
      }
    }
    return was_shut_down_ ? 0 : 1;
  }

 private:
  void send(Json message) const {
    message["jsonrpc"] = "2.0";
    send_(framed(message.dump(-1, ' ', false, Json::error_handler_t::replace)));
  }

  void fail(const Json& id, ErrorCode code, const std::string& message) const {
    send({{"id", id}, {"error", {{"code", code}, {"message", message}}}});
  }

  void handle(const Json& message) {
    const bool is_request = message.contains("id");
    try {
      const std::string method = message["method"];
      const Json parameters = message.value("params", Json::object());
      if (!is_request) return notice(method, parameters);
      const std::optional<Json> result = answer(method, parameters);
      result ? send({{"id", message["id"]}, {"result", *result}})
             : fail(message["id"], kMethodNotFound, "graft does not serve " + method);
    } catch (const std::exception& error) {
      if (is_request) fail(message["id"], kRequestFailed, error.what());
    }
  }

  std::optional<Json> answer(const std::string& method, const Json& parameters) {
    if (method == "initialize") {
      return Json{{"serverInfo", {{"name", "graft"}, {"version", version_}}},
                  {"capabilities",
                   {{"textDocumentSync", {{"openClose", true}, {"change", 1}, {"save", true}}},
                    {"completionProvider", Json::object()},
                    {"hoverProvider", true},
                    {"definitionProvider", true}}}};
    }
    if (method == "shutdown") {
      was_shut_down_ = true;
      return Json();
    }
    if (method == "textDocument/completion") return completions(document(parameters));
    if (method == "textDocument/hover") return hover(parameters);
    if (method == "textDocument/definition") return definition(parameters);
    return {};
  }

  void notice(const std::string& method, const Json& parameters) {
    if (!method.starts_with("textDocument/did")) return;
    const std::string uri = parameters.at("textDocument").at("uri");
    if (method.ends_with("Close")) {
      documents_.erase(uri);
      return publish(uri, {}, {});
    }
    if (method.ends_with("Open") || method.ends_with("Change")) {
      const Json& holder = method.ends_with("Open") ? parameters["textDocument"]
                                                    : parameters.at("contentChanges").at(0);
      Source& source = documents_[uri] = {path_of(uri), holder.at("text")};
      // Blanks in the place of a byte order mark keep the columns.
      if (source.text.starts_with("\xEF\xBB\xBF")) source.text.replace(0, 3, " ");
      publish(uri, source, load_errors(source));
    }
    if (method.ends_with("Open") || method.ends_with("Save")) check_later(uri);
  }

  void publish(const std::string& uri, const Source& source,
               const std::vector<Diagnostic>& diagnostics) const {
    const std::string_view text = source.text;
    Json list = Json::array();
    for (const Diagnostic& diagnostic : diagnostics) {
      const std::string_view name = name_at(text, diagnostic.offset);
      list.push_back(
          {{"range", range_of(text, name.empty() ? text.substr(diagnostic.offset, 0) : name)},
           {"severity", diagnostic.severity},
           {"source", "graft"},
           {"message", diagnostic.message}});
    }
    send({{"method", "textDocument/publishDiagnostics"},
          {"params", {{"uri", uri}, {"diagnostics", list}}}});
  }

  /// Proofs take seconds, so one other thread makes them while this one goes on answering.
  void check_later(const std::string& uri) {
    unchecked_.insert(uri);
    if (std::exchange(is_checking_, true)) return;
    checker_ = std::async(std::launch::async, [this] {
      std::unique_lock lock(mutex_);
      while (!unchecked_.empty() && !was_shut_down_) {
        const std::string next = unchecked_.extract(unchecked_.begin()).value();
        if (!documents_.contains(next)) continue;
        const Source checked = documents_[next];
        lock.unlock();
        const std::vector<Diagnostic> found = verdicts(checked);
        lock.lock();
        const auto now = documents_.find(next);
        if (now != documents_.end() && now->second.text == checked.text)
          publish(next, checked, found);
      }
      is_checking_ = false;
    });
  }

  const Source& document(const Json& parameters) const {
    const auto found = documents_.find(parameters.at("textDocument").at("uri"));
    if (found == documents_.end()) throw Error("this document is not open");
    return found->second;
  }

  std::string_view name_asked(const Json& parameters) const {
    const std::string_view text = document(parameters).text;
    const Json& position = parameters.at("position");
    return name_at(text, offset_of(text, {position.at("line"), position.at("character")}));
  }

  static Json completions(const Source& source) {
    const VisibleNames names(source);
    Json items = Json::array();
    std::set<std::string_view> listed;
    for (const DeclaredName& name : names.all()) {
      const std::string_view keyword = name.declaration.keyword;
      if (keyword == "import" || !listed.insert(name.declaration.name).second) continue;
      items.push_back({{"label", name.declaration.name},
                       {"kind", keyword == "term"    ? kMethod
                                : keyword == "class" ? kClass
                                : keyword == "phase" ? kModule
                                                     : kFunction},
                       {"detail", keyword},
                       {"documentation", markdown(name)}});
    }
    for (const char* keyword : kKeywords) items.push_back({{"label", keyword}, {"kind", kKeyword}});
    return items;
  }

  Json hover(const Json& parameters) const {
    const Source& source = document(parameters);
    const std::string_view name = name_asked(parameters);
    if (name.empty()) return {};
    const VisibleNames names(source);
    const DeclaredName* declared = names.find(name);
    if (declared == nullptr || local_definition(source.text, name)) return {};
    return {{"contents", markdown(*declared)}, {"range", range_of(source.text, name)}};
  }

  Json definition(const Json& parameters) const {
    const Source& source = document(parameters);
    const std::string_view name = name_asked(parameters);
    if (name.empty()) return {};
    const Json& own_uri = parameters["textDocument"]["uri"];
    if (const auto local = local_definition(source.text, name)) {
      return {{"uri", own_uri}, {"range", range_of(source.text, *local)}};
    }
    const VisibleNames names(source);
    const DeclaredName* declared = names.find(name);
    if (declared == nullptr) return {};
    const DeclaringFile& file = *declared->file;
    const bool is_import = declared->declaration.keyword == "import";
    return {{"uri", file.path == source.name ? own_uri : Json(uri_of(openable_path(file)))},
            {"range",
             range_of(file.text, is_import ? file.text.substr(0, 0) : declared->declaration.name)}};
  }

  const std::function<void(std::string_view)>& send_;
  std::string_view version_;
  std::mutex mutex_;  // for all below, and for sending
  std::map<std::string, Source> documents_;
  std::set<std::string> unchecked_;
  bool is_checking_ = false;
  bool was_shut_down_ = false;
  std::future<void> checker_;  // last, as its destructor waits for the thread
};

}  // namespace

int serve(std::istream& in, const std::function<void(std::string_view)>& send,
          std::string_view version) {
  return Server(send, version).run(in);
}

}  // namespace graft::lsp
