// Drives Apache's Flight SQL client. Each line of input is a verb and its argument, and gets one
// line of output: what the client saw, or its error.
#include <arrow/api.h>
#include <arrow/flight/client.h>
#include <arrow/flight/sql/client.h>
#include <arrow/flight/sql/server.h>
#include <arrow/json/from_string.h>

#include <algorithm>
#include <iostream>
#include <map>

namespace flight = arrow::flight;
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
      ARROW_ASSIGN_OR_RAISE(auto table, Fetch(sql_.Execute(options_, argument)));
      return verb == "query" ? Describe(*table) : std::to_string(table->num_rows());
    }
    if (verb == "update") {
      ARROW_ASSIGN_OR_RAISE(auto count, sql_.ExecuteUpdate(options_, argument));
      return std::to_string(count);
    }
    if (verb == "schema") {
      ARROW_ASSIGN_OR_RAISE(auto result, sql_.GetExecuteSchema(options_, argument));
      ARROW_ASSIGN_OR_RAISE(auto schema, result->GetSchema(nullptr));
      return Describe(*schema);
    }
    if (verb == "prepare") {
      ARROW_ASSIGN_OR_RAISE(prepared_, sql_.Prepare(options_, argument));
      return Describe(*prepared_->parameter_schema()) + " " + Describe(*prepared_->dataset_schema());
    }
    if (verb == "bind") return Bind(argument);
    if (verb == "execute" || verb == "execute-update") return Execute(verb == "execute-update");
    if (verb == "info") return Info(std::stoi(argument));
    if (verb == "login") {
      ARROW_ASSIGN_OR_RAISE(auto token, client_->AuthenticateBasicToken({}, "user", "password"));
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

  Result<string> Execute(bool as_update) {
    if (!prepared_) return Status::Invalid("nothing is prepared");
    if (!parameters_.empty()) {
      arrow::FieldVector fields;
      for (const auto& array : parameters_) fields.push_back(arrow::field("", array->type()));
      auto batch = arrow::RecordBatch::Make(arrow::schema(fields), parameters_[0]->length(), parameters_);
      parameters_.clear();
      ARROW_RETURN_NOT_OK(prepared_->SetParameters(batch));
    }
    if (as_update) {
      ARROW_ASSIGN_OR_RAISE(auto count, prepared_->ExecuteUpdate(options_));
      return std::to_string(count);
    }
    ARROW_ASSIGN_OR_RAISE(auto table, Fetch(prepared_->Execute(options_)));
    return Describe(*table);
  }

  Result<string> Info(int name) {
    ARROW_ASSIGN_OR_RAISE(auto table, Fetch(sql_.GetSqlInfo(options_, {name})));
    if (!table->schema()->Equals(flight::sql::SqlSchema::GetSqlInfoSchema())) {
      return Status::Invalid("not the standard's schema: ", Describe(*table->schema()));
    }
    ARROW_ASSIGN_OR_RAISE(auto text, Describe(*table));
    return "rows:" + text.substr(Describe(*table->schema()).size());
  }

  std::shared_ptr<flight::FlightClient> client_;
  flight::sql::FlightSqlClient sql_;
  flight::FlightCallOptions options_;
  std::shared_ptr<flight::sql::PreparedStatement> prepared_;
  arrow::ArrayVector parameters_;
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
