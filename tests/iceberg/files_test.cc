#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <snappy.h>
#include <zstd.h>

#include "iceberg/avro/file.h"
#include "iceberg/compression.h"
#include "iceberg/manifest.h"
#include "iceberg/metadata_reader.h"
#include "support/iceberg_tables.h"

namespace calve::iceberg {
namespace {

using enum TypeKind;
using ::testing::AllOf;
using testing::ErrorOf;
using ::testing::HasSubstr;
using testing::Int;
using testing::Text;

class MetadataFiles : public ::testing::Test {
 protected:
  TableMetadataPtr Read(const std::string& json) {
    storage_->Replace(folder_ / "m.metadata.json", json);
    return ReadMetadataFile(*storage_, folder_ / "m.metadata.json");
  }

  ManifestFile FirstManifest(const Table& table) {
    return ReadManifestList(*storage_, table.metadata(), table.metadata().current_snapshot()).at(0);
  }

  Properties Header(const std::string& location) {
    return avro::ReadFileMetadata(location, storage_->ReadAll(location));
  }

  testing::TempFolder folder_;
  std::shared_ptr<storage::Storage> storage_ = storage::MakeStorage({});
};

constexpr const char* kEarliestForm = R"text({
  "format-version": 1, "location": "/t/", "last-updated-ms": 5, "last-column-id": 1,
  "schema": {"type": "struct", "fields": [
    {"id": 1, "name": "x", "type": "decimal(9,2)", "required": false, "field-extra": 1}]},
  "partition-spec": [{"name": "x", "transform": "identity", "source-id": 1}],
  "current-snapshot-id": 7, "statistics": [{"snapshot-id": 7}],
  "snapshots": [{"snapshot-id": 7, "timestamp-ms": 5, "manifests": [], "snapshot-extra": [2]}]
})text";

TEST_F(MetadataFiles, TheEarliestFormIsReadAndUnknownMembersAreKept) {
  const auto table = Read(kEarliestForm);
  EXPECT_EQ(table->location, "/t");
  EXPECT_EQ(table->schema().fields[0].type, Type::Decimal(9, 2));
  EXPECT_EQ(table->spec().fields[0].field_id, 1000);
  EXPECT_EQ(table->last_partition_id, 1000);
  EXPECT_EQ(table->current_snapshot()->snapshot_id, 7);
  const std::string written = MetadataFileContents(*table);
  EXPECT_THAT(written, AllOf(HasSubstr(R"("field-extra":1)"), HasSubstr(R"("snapshot-extra":[2])"),
                             HasSubstr(R"("statistics":[{"snapshot-id":7}])")));
  EXPECT_EQ(MetadataFileContents(*Read(written)), written);
}

TEST_F(MetadataFiles, ASummaryKeepsAnyTextThatIsUtf8) {
  TableMetadata table = *Read(kEarliestForm);
  const Properties summary{{"a\"b", "\\ \n \x01 \x7f"}, {"", ""}, {"日本", "é 👍"}, {"{", "{"}};
  table.snapshots[0].summary = summary;
  EXPECT_EQ(Read(MetadataFileContents(table))->snapshots[0].summary, summary);
  table.snapshots[0].summary["bad"] = "\xff";
  EXPECT_THAT(ErrorOf([&] { MetadataFileContents(table); }), HasSubstr("must be UTF-8"));
}

TEST_F(MetadataFiles, AReaderSeesOtherContentsUnderTheSameName) {
  MetadataReader reader;
  TableMetadata table = *Read(kEarliestForm);
  const TableMetadataPtr first = reader.Read(*storage_, table.metadata_file);
  EXPECT_EQ(reader.Read(*storage_, table.metadata_file), first);
  table.table_uuid = "another";
  storage_->Replace(table.metadata_file, MetadataFileContents(table));
  EXPECT_EQ(reader.Read(*storage_, table.metadata_file)->table_uuid, "another");
}

TEST_F(MetadataFiles, ErrorsNameTheFileAndTheCause) {
  const auto error = [&](const std::string& json) { return ErrorOf([&] { Read(json); }); };
  EXPECT_THAT(
      error(R"({"format-version": 4})"),
      AllOf(HasSubstr("m.metadata.json"), HasSubstr("not support Iceberg format version 4")));
  EXPECT_THAT(error(R"({"format-version": 4294967298})"), HasSubstr("cannot be 4294967298"));
  EXPECT_THAT(error(R"({"format-version": 1e70})"), HasSubstr("cannot be 1e+70"));
  std::string with_huge_id(kEarliestForm);
  with_huge_id.insert(with_huge_id.find(R"("fields")"),
                      R"("identifier-field-ids": [4294967297], )");
  EXPECT_THAT(error(with_huge_id), HasSubstr("cannot be 4294967297"));
  EXPECT_THAT(error(R"({"format-version": 2})"), HasSubstr("\"location\" is missing"));
  EXPECT_THAT(error(std::string(kEarliestForm).substr(0, 99)), HasSubstr("m.metadata.json"));
  EXPECT_THAT(error(std::string(100'000, '[') + std::string(100'000, ']')),
              HasSubstr("nested more than"));
}

TEST_F(MetadataFiles, ManifestsKeepEveryTypeOfPartitionValueInBothVersions) {
  const std::vector<std::pair<Type, Literal>> columns = {
      {{kBoolean}, Literal::Boolean(true)},
      {{kInt}, Int(-5)},
      {{kLong}, Int(INT64_MIN)},
      {{kFloat}, Literal::Floating(0.1F)},
      {{kDouble}, Literal::Floating(-0.0)},
      {Type::Decimal(5, 2), Literal::Decimal(-500)},
      {{kDate}, Int(-1)},
      {{kTime}, Int(1)},
      {{kTimestamp}, Int(-2)},
      {{kTimestampTz}, Int(3)},
      {{kString}, Text("é")},
      {{kUuid}, Text("0123456789abcdef")},
      {Type::Fixed(2), Text("\xff\x01")},
      {{kBinary}, Text("")},
      {Type::Decimal(5, 2), {}}};
  for (const char* version : {"1", "2"}) {
    TableDefinition definition{.properties = {{"format-version", version}}};
    testing::IcebergRow row;
    for (const auto& [type, value] : columns) {
      definition.columns.push_back({.name = Format("{}.c", row.size()), .type = type});
      definition.partitioning.push_back({definition.columns.back().name});
      row.push_back(value);
    }
    const testing::TempFolder folder;
    Transaction transaction(testing::CreateTable(folder, definition));
    DataFile file = testing::DescribeRows(transaction.table().metadata(), {row});
    file.split_offsets = {4, 90};
    transaction.Append({file});
    const Table table = transaction.Commit();
    file.data_sequence_number = file.file_sequence_number = table.metadata().last_sequence_number;
    EXPECT_EQ(testing::FilesOf(testing::Plan(table)), std::vector{file});

    const ManifestFile manifest = FirstManifest(table);
    EXPECT_EQ(manifest.partitions.at(5).lower_bound, "\xfe\x0c");
    EXPECT_EQ(manifest.partitions.at(5).upper_bound, "\xfe\x0c");
    const Properties header = Header(manifest.path);
    EXPECT_EQ(header.at("schema"), SchemaJson(table.metadata().schema()));
    EXPECT_EQ(header.at("format-version"), version);
    EXPECT_THAT(header.at("avro.schema"),
                HasSubstr(R"("iceberg-field-name":"9.c","name":"_9_x2Ec")"));
    EXPECT_THAT(Header(table.metadata().current_snapshot()->manifest_list).at("avro.schema"),
                HasSubstr(R"({"field-id":500,"name":"manifest_path")"));
  }
}

TEST_F(MetadataFiles, ACutFileIsAnErrorAndNeverFewerRows) {
  const Table table =
      testing::AppendIds(testing::CreateTable(folder_, testing::IdsByKind()), "a", {1});
  for (const std::string& path :
       {FirstManifest(table).path, table.metadata().current_snapshot()->manifest_list}) {
    const std::string whole = storage_->ReadAll(path);
    for (size_t size = whole.size(); size > 0;) {
      size -= whole.size() - size < 200 ? 1 : std::min<size_t>(size, 97);
      std::filesystem::resize_file(path, size);
      ASSERT_THAT(ErrorOf([&] { testing::Plan(table); }), HasSubstr(path)) << size;
    }
    storage_->Replace(path, whole);
  }
}

TEST_F(MetadataFiles, CountsThatWouldOverflowAreRefused) {
  const Table table =
      testing::AppendIds(testing::CreateTable(folder_, testing::IdsByKind()), "a", {1});
  const TableMetadata& metadata = table.metadata();
  ManifestFile manifest = FirstManifest(table);
  manifest.first_row_id = INT64_MAX;
  EXPECT_THAT(ErrorOf([&] { ReadManifest(*storage_, metadata, manifest, [](const auto&) {}); }),
              AllOf(HasSubstr(manifest.path), HasSubstr("row ids")));

  manifest.existing.files = INT64_MAX;
  const Snapshot snapshot{.manifest_list = folder_ / "list.avro"};
  WriteManifestList(*storage_, metadata, snapshot, {manifest});
  EXPECT_THAT(ErrorOf([&] { ReadManifestList(*storage_, metadata, &snapshot); }),
              AllOf(HasSubstr("list.avro"), HasSubstr("cannot have")));
}

std::string AvroFile(const std::string& codec, const std::string& schema,
                     const std::string& block) {
  avro::Encoder file;
  file.Raw("Obj\x01");
  file.Long(2);
  for (const std::string& text :
       std::vector<std::string>{"avro.codec", codec, "avro.schema", schema}) {
    file.Bytes(text);
  }
  file.Long(0);
  file.Raw("0123456789abcdef");
  file.Long(1);
  file.Bytes(block);
  file.Raw("0123456789abcdef");
  return file.bytes();
}

TEST(Avro, ReadsEachCodec) {
  const std::string record = "\x0eiceberg";
  std::string zstd(100, ' ');
  zstd.resize(ZSTD_compress(zstd.data(), zstd.size(), record.data(), record.size(), 1));
  std::string snappy;
  snappy::Compress(record.data(), record.size(), &snappy);
  // The gzip trailer has the same CRC-32, in the other byte order.
  const std::string gzip = Gzip(record);
  snappy.append(gzip.rbegin() + 4, gzip.rbegin() + 8);

  for (const auto& [codec, block] : Properties{{"null", record},
                                               {"deflate", Deflate(record)},
                                               {"snappy", snappy},
                                               {"zstandard", zstd}}) {
    std::string text;
    const auto read = [&](avro::Decoder& decoder, const avro::Node& type) {
      text = decoder.Text(type);
    };
    avro::ReadFile("f", AvroFile(codec, R"("string")", block), read);
    EXPECT_EQ(text, "iceberg") << codec;
    const std::string cut = AvroFile(codec, R"("string")", block.substr(0, block.size() - 2));
    EXPECT_THAT(ErrorOf([&] { avro::ReadFile("f", cut, read); }), HasSubstr("Cannot read f"))
        << codec;
  }
}

std::string ErrorOfSkipping(const std::string& schema, const std::string& block) {
  const auto skip = [](avro::Decoder& decoder, const avro::Node& type) { decoder.Skip(type); };
  return ErrorOf([&] { avro::ReadFile("f", AvroFile("null", schema, block), skip); });
}

TEST(Avro, InflatesABlockOfAnySize) {
  for (const size_t size : {0, 1 << 17, (1 << 17) + 1, 3'000'000}) {
    const std::string block(size, 'x');
    const std::string stored = Deflate(block);
    EXPECT_EQ(Inflate(stored), block);
    // Python's writers leave part of zlib's checksum after the stream.
    EXPECT_EQ(Inflate(stored + "abc"), block);
    EXPECT_THAT(ErrorOf([&] { Inflate(stored.substr(0, stored.size() / 2)); }),
                HasSubstr("damaged or cut short"));
  }
}

TEST(Avro, RefusesAShortFileThatWouldTakeLong) {
  // Each level holds the one below twice.
  std::string schema = R"({"type": "record", "name": "r0", "fields": []})";
  for (int level = 1; level < 60; ++level) {
    schema = Format(R"({{"type": "record", "name": "r{}", "fields": [
        {{"name": "a", "type": {}}}, {{"name": "b", "type": "r{}"}}]}})",
                    level, schema, level - 1);
  }
  EXPECT_THAT(ErrorOfSkipping(schema, "x"), HasSubstr("more than 2000 parts"));
  EXPECT_THAT(ErrorOfSkipping(R"({"type": "array", "items": "null"})", {"\x02\x00", 2}),
              HasSubstr("does not have the type"));
}

TEST(Avro, EachDamagedByteIsReadOrRefused) {
  const std::string file = AvroFile("null", R"({"type": "record", "name": "r", "fields": [
      {"name": "a", "type": {"type": "array", "items": ["null", {"type": "fixed", "name": "f", "size": 1}]}},
      {"name": "m", "type": {"type": "map", "values": "f"}}]})",
                                    std::string("\x04\x00\x02x\x00\x01\x06\x02kv\x00", 11));
  const auto skip = [](avro::Decoder& decoder, const avro::Node& type) { decoder.Skip(type); };
  avro::ReadFile("f", file, skip);
  int refused = 0;
  for (size_t i = 0; i < file.size(); ++i) {
    for (const char byte : {'\x01', '\x7f', '\xff'}) {
      std::string damaged = file;
      damaged[i] = byte;
      refused += ErrorOf([&] { avro::ReadFile("f", damaged, skip); }) != "no error";
    }
  }
  EXPECT_GT(refused, file.size() * 2);
}

}  // namespace
}  // namespace calve::iceberg
