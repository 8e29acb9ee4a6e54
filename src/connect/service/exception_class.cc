#include "connect/service/exception_class.h"

#include <algorithm>
#include <array>

#include "common/error.h"
#include "common/strings.h"
#include "exec/execution_error.h"

namespace calve::connect {
namespace {

constexpr std::string_view kAnalysis = "org.apache.spark.sql.AnalysisException";
constexpr std::string_view kDateTime = "java.time.DateTimeException";
constexpr std::string_view kFailure = "org.apache.spark.SparkException";
constexpr std::string_view kRuntime = "org.apache.spark.SparkRuntimeException";

struct Family {
  std::string_view java_class;
  // Separated by spaces. Each stands for its sub-classes too.
  std::string_view error_classes;
};

// The first match counts.
constexpr std::array kFamilies{
    Family{kAnalysis,
           "INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX PARSE_MODE_UNSUPPORTED "
           "UNSUPPORTED_FEATURE.QUERY_ONLY_CORRUPT_RECORD_COLUMN"},
    Family{"org.apache.spark.sql.catalyst.parser.ParseException",
           "DATATYPE_MISSING_SIZE DUPLICATED_CTE_NAMES DUPLICATE_CLAUSES DUPLICATE_KEY "
           "IDENTIFIER_TOO_MANY_NAME_PARTS INCOMPATIBLE_JOIN_TYPES INCOMPLETE_TYPE_DEFINITION "
           "INVALID_ESC INVALID_IDENTIFIER INVALID_INLINE_TABLE INVALID_LATERAL_JOIN_TYPE "
           "INVALID_INTERVAL_FORMAT.INTERVAL_PARSING "
           "INVALID_INTERVAL_FORMAT.TIMEZONE_INTERVAL_OUT_OF_RANGE "
           "INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING "
           "INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING_WITH_NOTICE "
           "INVALID_INTERVAL_FORMAT.UNSUPPORTED_FROM_TO_EXPRESSION "
           "INVALID_NUMERIC_LITERAL_RANGE INVALID_PARAMETER_VALUE.DATETIME_UNIT "
           "INVALID_RESET_COMMAND_FORMAT INVALID_SET_SYNTAX INVALID_SQL_SYNTAX "
           "INVALID_TYPED_LITERAL PARSE_EMPTY_STATEMENT PARSE_SYNTAX_ERROR SYNTAX_DISCONTINUED "
           "UNCLOSED_BRACKETED_COMMENT UNSUPPORTED_DATATYPE "
           "UNSUPPORTED_FEATURE.COMBINATION_QUERY_RESULT_CLAUSES "
           "UNSUPPORTED_FEATURE.PARAMETER_MARKER_IN_UNEXPECTED_STATEMENT "
           "UNSUPPORTED_FEATURE.LATERAL_JOIN_USING UNSUPPORTED_TYPED_LITERAL"},
    Family{"java.lang.ArithmeticException",
           "ARITHMETIC_OVERFLOW BINARY_ARITHMETIC_OVERFLOW CAST_OVERFLOW "
           "CAST_OVERFLOW_IN_TABLE_INSERT DATETIME_OVERFLOW "
           "DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION DIVIDE_BY_ZERO INTERVAL_ARITHMETIC_OVERFLOW "
           "INTERVAL_DIVIDED_BY_ZERO NUMERIC_OUT_OF_SUPPORTED_RANGE NUMERIC_VALUE_OUT_OF_RANGE "
           "REMAINDER_BY_ZERO"},
    Family{"java.lang.ArrayIndexOutOfBoundsException",
           "INVALID_ARRAY_INDEX INVALID_ARRAY_INDEX_IN_ELEMENT_AT"},
    Family{kDateTime,
           "CANNOT_PARSE_TIMESTAMP DATETIME_FIELD_OUT_OF_BOUNDS INVALID_FRACTION_OF_SECOND "
           "INVALID_TIMEZONE"},
    Family{"java.lang.IllegalArgumentException",
           "CODEC_NOT_AVAILABLE CONVERSION_INVALID_INPUT INVALID_DELIMITER_VALUE "
           "CANNOT_DECODE_URL INVALID_FORMAT.MISMATCH_INPUT INVALID_URL INVALID_UTF8_STRING "
           "INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE ILLEGAL_DAY_OF_WEEK "
           "ILLEGAL_SEQUENCE_BOUNDARIES "
           "INVALID_CATALOG_CONFIGURATION INVALID_CONF_VALUE INVALID_INTERVAL_FORMAT "
           "INVALID_OPTION INVALID_OPTION_VALUE INVALID_PARAMETER_VALUE.CHARSET "
           "INVALID_PROCEDURE_ARGUMENT INVALID_REFERENCE SNAPSHOT_NOT_FOUND "
           "STRUCT_ARRAY_LENGTH_MISMATCH "
           "INVALID_SAMPLE_FRACTION INVALID_STATISTIC_ARGUMENT UNRECOGNIZED_STATISTIC"},
    Family{kRuntime,
           "ARTIFACT_ALREADY_EXISTS INVALID_ARTIFACT_PATH "
           "CONFLICTING_DIRECTORY_STRUCTURES CONFLICTING_PARTITION_COLUMN_NAMES "
           "INVALID_PARTITION_VALUE "
           "COLLECTION_SIZE_LIMIT_EXCEEDED DUPLICATED_MAP_KEY INVALID_DATETIME_PATTERN "
           "INVALID_INDEX_OF_ZERO INVALID_PARAMETER_VALUE INVALID_REGEXP_REPLACE "
           "MALFORMED_CHARACTER_CODING MAP_KEY_VALUE_DIFF_SIZES NOT_NULL_ASSERT_VIOLATION "
           "UNSUPPORTED_FEATURE.AES_MODE UNSUPPORTED_FEATURE.AES_MODE_AAD "
           "UNSUPPORTED_FEATURE.AES_MODE_IV "
           "MERGE_CARDINALITY_VIOLATION NO_MERGE_ACTION_SPECIFIED "
           "NULL_MAP_KEY SCALAR_SUBQUERY_TOO_MANY_ROWS USER_RAISED_EXCEPTION"},
    Family{"org.apache.spark.api.python.PythonException", "PYTHON_EXCEPTION"},
    Family{"org.apache.spark.SparkUpgradeException", "INCONSISTENT_BEHAVIOR_CROSS_VERSION"},
    Family{"org.apache.spark.SparkNoSuchElementException", "SQL_CONF_NOT_FOUND"},
    Family{"java.lang.UnsupportedOperationException",
           "UNSUPPORTED_FEATURE.REPLACE_NESTED_COLUMN "
           "UNSUPPORTED_ARROWTYPE UNSUPPORTED_CATALOG_OPERATION"},
    // Jobs take an AnalysisException to mean "no such table", and go on to create one. So these,
    // which can arise outside a running query, must not be taken for it.
    Family{
        kFailure,
        "BOOKMARK_FENCED BOOKMARK_REPLAY_DIVERGED BOOKMARK_RUN_NOT_FOUND BOOKMARK_STATE_MISSING "
        "BOOKMARK_WRITE_AFTER_FAILURE INVALID_BOOKMARK INVALID_STATE_FILE NEWER_STATE_FILE "
        "CANNOT_DELETE_PART_OF_FILE CANNOT_MERGE_SCHEMAS CANNOT_PURGE_TABLE CATALOG_NOT_FOUND "
        "CATALOG_REFUSED COMMIT_CONFLICT COMMIT_STATE_UNKNOWN CONNECT_INVALID_PLAN FAILED_JDBC "
        "FAILED_READ_FILE INTERNAL_ERROR INVALID_ARROW_DATA INVALID_ARTIFACT INVALID_CURSOR "
        "INVALID_HANDLE INVALID_TABLE_METADATA IO_ERROR LOCAL_RELATION_NOT_FOUND "
        "MALFORMED_CSV_RECORD MALFORMED_RECORD_IN_PARSING OPERATION_CANCELED "
        "CANNOT_DELETE_TABLE_FILES EXPIRED_FILES_REMAIN METADATA_TOO_LARGE REWRITE_FAILED "
        "CATALOG_UNAVAILABLE INVALID_DATABASE_URL MISSING_LIBRARY "
        "INCOMPATIBLE_CATALOG_TABLE INVALID_CONNECTION INVALID_VIEW_METADATA CANNOT_GET_JDBC_TYPE "
        "STATEMENT_TOO_COMPLEX UNABLE_TO_ACQUIRE_MEMORY"},
};

bool Holds(const Family& family, std::string_view error_class) {
  const std::vector<std::string> names = Split(family.error_classes, ' ');
  return std::ranges::contains(names, error_class) ||
         std::ranges::contains(names, error_class.substr(0, error_class.find('.')));
}

// Spark's class depends on the type that was cast to.
std::string_view ClassOfBadCast(std::string_view message) {
  constexpr std::string_view kMark = "cast to ";
  const size_t mark = message.rfind(kMark);
  const std::string_view target =
      mark == std::string_view::npos ? "" : message.substr(mark + kMark.size());
  if (target.starts_with("DATE") || target.starts_with("TIME")) {
    return kDateTime;
  }
  return target.starts_with("BOOLEAN") ? kRuntime : "java.lang.NumberFormatException";
}

}  // namespace

std::string_view JavaExceptionClass(const std::exception& exception) {
  const auto* error = dynamic_cast<const Error*>(&exception);
  if (error == nullptr) {
    return kFailure;
  }
  if (error->error_class() == "CAST_INVALID_INPUT") {
    return ClassOfBadCast(error->message());
  }
  // Without a sub-class, this is what Spark can do and Calve cannot.
  if (error->error_class() == "UNSUPPORTED_FEATURE") {
    return "java.lang.UnsupportedOperationException";
  }
  for (const Family& family : kFamilies) {
    if (Holds(family, error->error_class())) {
      return family.java_class;
    }
  }
  return dynamic_cast<const exec::ExecutionError*>(error) != nullptr ? kFailure : kAnalysis;
}

}  // namespace calve::connect
