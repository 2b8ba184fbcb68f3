// Drives Apache's Flight SQL client. Each line of input is a verb and its argument, and gets one
// line of output: what the client saw, or its error.
#include <arrow/api.h>
#include <arrow/flight/client.h>
#include <arrow/flight/sql/client.h>
#include <arrow/flight/sql/column_metadata.h>
#include <arrow/flight/sql/server.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/json/from_string.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <sstream>

namespace flight = arrow::flight;
namespace sql = flight::sql;
using arrow::Result;
using arrow::Status;
using std::string;

namespace {

const std::map<string, std::shared_ptr<arrow::DataType>> kTypes = {
    {"bool", arrow::boolean()},
    {"int16", arrow::int16()},
    {"int32", arrow::int32()},
    {"int64", arrow::int64()},
    {"float", arrow::float32()},
    {"double", arrow::float64()},
    {"decimal", arrow::decimal128(38, 2)},
    {"string", arrow::utf8()},
    {"date", arrow::date32()},
    {"timestamp", arrow::timestamp(arrow::TimeUnit::MILLI)},
    {"interval", arrow::month_day_nano_interval()},
    {"dictionary", arrow::dictionary(arrow::int8(), arrow::utf8())},
    {"union", arrow::dense_union({arrow::field("s", arrow::utf8()), arrow::field("i", arrow::int64())})},
};

std::pair<string, string> FirstWord(const string& text) {
  const auto space = text.find(' ');
  return {text.substr(0, space), space == string::npos ? "" : text.substr(space + 1)};
}

// The words of an argument, in which "-" stands for one that is absent.
class Words {
 public:
  explicit Words(const string& text) {
    std::istringstream stream(text);
    for (string word; stream >> word;) words_.push_back(word);
  }
  const string* Find(size_t at) const {
    return at < words_.size() && words_[at] != "-" ? &words_[at] : nullptr;
  }
  std::optional<string> Maybe(size_t at) const {
    return Find(at) ? std::optional(words_[at]) : std::nullopt;
  }
  string operator[](size_t at) const { return Maybe(at).value_or(""); }
  sql::TableRef Table(size_t at) const { return {std::nullopt, Maybe(at), (*this)[at + 1]}; }

 private:
  std::vector<string> words_;
};

Result<string> Done(const Status& status) {
  ARROW_RETURN_NOT_OK(status);
  return "ok";
}

string Describe(const arrow::Schema& schema) {
  string text;
  for (const auto& field : schema.fields()) text += (text.empty() ? "" : ", ") + field->ToString();
  return "(" + text + ")";
}

Result<string> Describe(const arrow::Table& table) {
  string text = Describe(*table.schema());
  for (int64_t row = 0; row < table.num_rows(); row++) {
    string cells;
    for (const auto& column : table.columns()) {
      ARROW_ASSIGN_OR_RAISE(auto value, column->GetScalar(row));
      if (value->type->id() == arrow::Type::DENSE_UNION) {
        value = static_cast<const arrow::DenseUnionScalar&>(*value).value;
      }
      cells += "|" + value->ToString();
    }
    text += " [" + cells.substr(1) + "]";
  }
  return text;
}

class Driver {
 public:
  explicit Driver(std::shared_ptr<flight::FlightClient> client) : client_(client), sql_(client) {}

  Result<string> Run(const string& verb, const string& argument) {
    if (verb == "query" || verb == "count") {
      ARROW_ASSIGN_OR_RAISE(auto table, Fetch(sql_.Execute(options_, argument, transaction_)));
      return verb == "query" ? Describe(*table) : std::to_string(table->num_rows());
    }
    if (verb == "update") {
      ARROW_ASSIGN_OR_RAISE(auto count, sql_.ExecuteUpdate(options_, argument, transaction_));
      return std::to_string(count);
    }
    if (verb == "schema") {
      ARROW_ASSIGN_OR_RAISE(auto result, sql_.GetExecuteSchema(options_, argument));
      ARROW_ASSIGN_OR_RAISE(auto schema, result->GetSchema(nullptr));
      return Describe(*schema);
    }
    if (verb == "prepare") {
      ARROW_ASSIGN_OR_RAISE(prepared_, sql_.Prepare(options_, argument, transaction_));
      return Describe(*prepared_->parameter_schema()) + " " + Describe(*prepared_->dataset_schema());
    }
    if (verb == "bind") return Bind(argument);
    if (verb == "execute" || verb == "execute-update") return Execute(verb == "execute-update");
    if (verb == "list") return List(Words(argument));
    if (verb == "columns") return Columns(argument);
    if (verb == "ingest") return Ingest(Words(argument));
    if (verb == "transaction") return Control(argument);
    if (verb == "option") return Option(Words(argument));
    if (verb == "cancel") return Cancel(argument);
    if (verb == "poll") return Poll(argument);
    if (verb == "outside") {
      const auto open = std::exchange(transaction_, sql::no_transaction());
      const auto [inner, rest] = FirstWord(argument);
      const auto result = Run(inner, rest);
      transaction_ = open;
      return result;
    }
    if (verb == "login") {
      const auto user = argument.empty() ? "user" : argument;
      ARROW_ASSIGN_OR_RAISE(auto token, client_->AuthenticateBasicToken({}, user, "password"));
      options_.headers = {token};
      return "ok";
    }
    if (verb == "logout") {
      ARROW_ASSIGN_OR_RAISE(auto result, sql_.CloseSession(options_, {}));
      return result.status == flight::CloseSessionStatus::kClosed ? "closed" : "not closed";
    }
    return Status::Invalid("no verb ", verb);
  }

 private:
  Result<std::shared_ptr<arrow::Table>> Fetch(Result<std::unique_ptr<flight::FlightInfo>> maybe) {
    ARROW_ASSIGN_OR_RAISE(auto info, std::move(maybe));
    ARROW_ASSIGN_OR_RAISE(auto announced, info->GetSchema(nullptr));
    ARROW_ASSIGN_OR_RAISE(auto reader, sql_.DoGet(options_, info->endpoints().at(0).ticket));
    ARROW_ASSIGN_OR_RAISE(auto table, reader->ToTable());
    ARROW_RETURN_NOT_OK(table->ValidateFull());
    if (!table->schema()->Equals(announced)) return Status::Invalid("not the announced schema");
    return table;
  }

  // Adds a parameter, given as a type and a JSON array.
  Result<string> Bind(const string& argument) {
    const auto [name, json] = FirstWord(argument);
    ARROW_ASSIGN_OR_RAISE(auto array, arrow::json::ArrayFromJSONString(kTypes.at(name), json));
    parameters_.push_back(array);
    return "ok";
  }

  // What has been bound, as the columns a, b and so on.
  std::shared_ptr<arrow::RecordBatch> TakeBound() {
    arrow::FieldVector fields;
    for (const auto& array : parameters_) {
      fields.push_back(arrow::field(string(1, 'a' + fields.size()), array->type()));
    }
    const auto rows = parameters_.at(0)->length();
    return arrow::RecordBatch::Make(arrow::schema(fields), rows, std::exchange(parameters_, {}));
  }

  Result<string> Execute(bool as_update) {
    if (!prepared_) return Status::Invalid("nothing is prepared");
    if (!parameters_.empty()) ARROW_RETURN_NOT_OK(prepared_->SetParameters(TakeBound()));
    if (as_update) {
      ARROW_ASSIGN_OR_RAISE(auto count, prepared_->ExecuteUpdate(options_));
      return std::to_string(count);
    }
    ARROW_ASSIGN_OR_RAISE(auto table, Fetch(prepared_->Execute(options_)));
    return Describe(*table);
  }

  // Metadata, which must have the standard's schema.
  Result<string> List(const Words& words) {
    using Schemas = sql::SqlSchema;
    const auto kind = words[0];
    const auto& o = options_;
    if (kind == "info") {
      const auto names = words.Find(1) ? std::vector{std::stoi(words[1])} : std::vector<int>{};
      return Rows(sql_.GetSqlInfo(o, names), Schemas::GetSqlInfoSchema());
    }
    if (kind == "types") {
      return Rows(words.Find(1) ? sql_.GetXdbcTypeInfo(o, std::stoi(words[1])) : sql_.GetXdbcTypeInfo(o),
                  Schemas::GetXdbcTypeInfoSchema());
    }
    if (kind == "catalogs") return Rows(sql_.GetCatalogs(o), Schemas::GetCatalogsSchema());
    if (kind == "table-types") return Rows(sql_.GetTableTypes(o), Schemas::GetTableTypesSchema());
    if (kind == "schemas") {
      return Rows(sql_.GetDbSchemas(o, words.Find(1), words.Find(2)), Schemas::GetDbSchemasSchema());
    }
    if (kind == "tables") {
      const auto types = words.Find(4) ? std::vector{words[4]} : std::vector<string>{};
      return Rows(sql_.GetTables(o, words.Find(1), words.Find(2), words.Find(3), false, &types),
                  Schemas::GetTablesSchema());
    }
    const auto table = words.Table(1);
    if (kind == "primary") return Rows(sql_.GetPrimaryKeys(o, table), Schemas::GetPrimaryKeysSchema());
    if (kind == "imported") return Rows(sql_.GetImportedKeys(o, table), Schemas::GetImportedKeysSchema());
    if (kind == "exported") return Rows(sql_.GetExportedKeys(o, table), Schemas::GetExportedKeysSchema());
    return Rows(sql_.GetCrossReference(o, table, words.Table(3)), Schemas::GetCrossReferenceSchema());
  }

  Result<string> Rows(Result<std::unique_ptr<flight::FlightInfo>> info,
                      const std::shared_ptr<arrow::Schema>& standard) {
    ARROW_ASSIGN_OR_RAISE(auto table, Fetch(std::move(info)));
    if (!table->schema()->Equals(standard)) {
      return Status::Invalid(Describe(*table->schema()), " is not ", Describe(*standard));
    }
    ARROW_ASSIGN_OR_RAISE(auto text, Describe(*table));
    return "rows:" + text.substr(Describe(*table->schema()).size());
  }

  // A table's schema, and then what Apache's accessors read of each column.
  Result<string> Columns(const string& name) {
    ARROW_ASSIGN_OR_RAISE(auto table, Fetch(sql_.GetTables(options_, nullptr, nullptr, &name, true, nullptr)));
    if (!table->schema()->Equals(sql::SqlSchema::GetTablesSchemaWithIncludedSchema())) {
      return Status::Invalid("not the standard's schema");
    }
    ARROW_ASSIGN_OR_RAISE(auto cell, table->column(4)->GetScalar(0));
    arrow::io::BufferReader bytes(static_cast<const arrow::BinaryScalar&>(*cell).value);
    ARROW_ASSIGN_OR_RAISE(auto schema, arrow::ipc::ReadSchema(&bytes, nullptr));
    string text = Describe(*schema);
    for (const auto& field : schema->fields()) {
      const sql::ColumnMetadata facts(field->metadata());
      text += " " + facts.GetSchemaName().ValueOr("?") + ":" + facts.GetTypeName().ValueOr("?") + ":" +
              std::to_string(facts.GetPrecision().ValueOr(0));
    }
    return text;
  }

  // Loads what is bound: [schema] table, create or fail, fail or append or replace, [temporary].
  Result<string> Ingest(const Words& words) {
    using Missing = sql::TableDefinitionOptionsTableNotExistOption;
    using Exists = sql::TableDefinitionOptionsTableExistsOption;
    const sql::TableDefinitionOptions definition{
        words[2] == "create" ? Missing::kCreate : Missing::kFail,
        words[3] == "append" ? Exists::kAppend : words[3] == "replace" ? Exists::kReplace : Exists::kFail};
    ARROW_ASSIGN_OR_RAISE(auto rows, arrow::RecordBatchReader::Make({TakeBound()}));
    ARROW_ASSIGN_OR_RAISE(auto count, sql_.ExecuteIngest(options_, rows, definition, words[1], words.Maybe(0),
                                                         std::nullopt, words.Find(4), transaction_));
    return std::to_string(count);
  }

  Result<string> Control(const string& step) {
    if (step == "begin") return Done(sql_.BeginTransaction(options_).Value(&transaction_));
    if (step == "mark") return Done(sql_.BeginSavepoint(options_, transaction_, "s").Value(&savepoint_));
    if (step == "release") return Done(sql_.Release(options_, savepoint_));
    if (step == "return") return Done(sql_.Rollback(options_, savepoint_));
    const auto ending = std::exchange(transaction_, sql::no_transaction());
    return Done(step == "commit" ? sql_.Commit(options_, ending) : sql_.Rollback(options_, ending));
  }

  // Sets an option to a value of a type, or resets it, and reads it back.
  Result<string> Option(const Words& words) {
    const auto name = words[0], type = words[1];
    flight::SessionOptionValue value;
    if (type == "string") value = words[2];
    if (type == "bool") value = words[2] == "true";
    if (type == "int") value = int64_t{std::stoi(words[2])};
    if (type == "list") value = std::vector{words[2], words[3]};
    flight::SetSessionOptionsRequest request;
    request.session_options[name] = value;
    ARROW_ASSIGN_OR_RAISE(auto set, sql_.SetSessionOptions(options_, request));
    if (!set.errors.empty()) return flight::ToString(set.errors.at(name).value);
    ARROW_ASSIGN_OR_RAISE(auto got, sql_.GetSessionOptions(options_, {}));
    return std::get<string>(got.session_options.at(name));
  }

  // Cancels a query before it is read, or while it is, and tells what the reader then sees.
  Result<string> Cancel(const string& argument) {
    const auto [when, query] = FirstWord(argument);
    ARROW_ASSIGN_OR_RAISE(auto info, sql_.Execute(options_, query));
    const auto& ticket = info->endpoints().at(0).ticket;
    if (when == "before") {
      ARROW_ASSIGN_OR_RAISE(auto result, sql_.CancelQuery(options_, *info));
      if (result != sql::CancelResult::kCancelled) return "not cancelled";
      ARROW_ASSIGN_OR_RAISE(auto reader, sql_.DoGet(options_, ticket));
      return Done(reader->ToTable().status());
    }
    ARROW_ASSIGN_OR_RAISE(auto reader, sql_.DoGet(options_, ticket));
    ARROW_RETURN_NOT_OK(reader->GetSchema());
    const flight::CancelFlightInfoRequest request{std::make_unique<flight::FlightInfo>(*info)};
    ARROW_ASSIGN_OR_RAISE(auto result, sql_.CancelFlightInfo(options_, request));
    if (result.status != flight::CancelStatus::kCancelled) return "not cancelled";
    return Done(reader->ToTable().status());
  }

  Result<string> Poll(const string& query) {
    ARROW_ASSIGN_OR_RAISE(auto first, sql_.Execute(options_, query));
    ARROW_ASSIGN_OR_RAISE(auto poll, client_->PollFlightInfo(options_, first->descriptor()));
    if (poll->descriptor) return "not complete";
    ARROW_ASSIGN_OR_RAISE(auto table, Fetch(std::move(poll->info)));
    return Describe(*table);
  }

  std::shared_ptr<flight::FlightClient> client_;
  flight::sql::FlightSqlClient sql_;
  flight::FlightCallOptions options_;
  std::shared_ptr<flight::sql::PreparedStatement> prepared_;
  arrow::ArrayVector parameters_;
  sql::Transaction transaction_ = sql::no_transaction();
  sql::Savepoint savepoint_{""};
};

}  // namespace

int main(int, char** argv) {
  const auto location = flight::Location::Parse(argv[1]).ValueOrDie();
  Driver driver(flight::FlightClient::Connect(location).ValueOrDie());
  for (string line; std::getline(std::cin, line);) {
    const auto [verb, argument] = FirstWord(line);
    const auto result = driver.Run(verb, argument);
    string text = result.ok() ? *result : "error: " + result.status().ToString();
    std::replace(text.begin(), text.end(), '\n', ' ');
    std::cout << text << std::endl;
  }
}
