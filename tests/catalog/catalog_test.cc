#include <numeric>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include "catalog/catalogs.h"
#include "catalog/sqlite.h"
#include "support/iceberg_tables.h"

namespace calve::catalog {
namespace {

using testing::AppendIds;
using testing::CountFiles;
using ::testing::ElementsAre;
using testing::ErrorOf;
using testing::FirstIds;
using ::testing::HasSubstr;
using testing::IdsByKind;
using ::testing::IsEmpty;
using ::testing::Not;

class CatalogTest : public ::testing::Test {
 protected:
  std::shared_ptr<Catalog> Open(const std::string& type) {
    return MakeCatalog("c",
                       {{"spark.sql.catalog.c.type", type},
                        {"spark.sql.catalog.c.warehouse", warehouse_},
                        {"spark.sql.catalog.c.uri", "jdbc:sqlite:" + folder_ / "c.db"}},
                       "", storage_);
  }

  testing::TempFolder folder_;
  std::string warehouse_ = folder_ / "warehouse";
  std::shared_ptr<storage::Storage> storage_ = storage::MakeStorage({});
  TableName name_{{"db"}, "t"};
};

class EachCatalog : public CatalogTest, public ::testing::WithParamInterface<const char*> {
 protected:
  std::shared_ptr<Catalog> catalog_ = Open(GetParam());
};

INSTANTIATE_TEST_SUITE_P(, EachCatalog, ::testing::Values("jdbc", "hadoop"));

TEST_P(EachCatalog, ReadingCreatesNothing) {
  EXPECT_THAT(catalog_->ListNamespaces({}), IsEmpty());
  EXPECT_FALSE(catalog_->FindTable(name_));
  EXPECT_FALSE(catalog_->DropTable(name_, true));
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
}

TEST_P(EachCatalog, NamespacesNestAndMustBeEmptyToGo) {
  catalog_->CreateNamespace({"a", "b"}, {});
  EXPECT_THAT(catalog_->ListNamespaces({}), ElementsAre(Namespace{"a"}));
  EXPECT_THAT(catalog_->ListNamespaces({"a"}), ElementsAre(Namespace{"a", "b"}));
  EXPECT_THAT(ErrorOf([&] { catalog_->CreateNamespace({"a"}, {}); }),
              HasSubstr("SCHEMA_ALREADY_EXISTS"));
  EXPECT_THAT(ErrorOf([&] { catalog_->DropNamespace({"a"}); }), HasSubstr("SCHEMA_NOT_EMPTY"));
  catalog_->DropNamespace({"a", "b"});
  EXPECT_THAT(ErrorOf([&] { catalog_->ListTables({"a", "b"}); }), HasSubstr("SCHEMA_NOT_FOUND"));
}

TEST_P(EachCatalog, ACreatedTableAppearsWithItsRowsOrNotAtAll) {
  auto winner = catalog_->StageCreate(name_, IdsByKind());
  winner.Append({testing::WriteIds(winner.table(), "a", {1})});
  {
    auto loser = catalog_->StageCreate(name_, IdsByKind());
    loser.Append({testing::WriteIds(loser.table(), "a", {2})});
    EXPECT_FALSE(catalog_->FindTable(name_));
    winner.Commit();
    EXPECT_THAT(ErrorOf([&] { loser.Commit(); }), HasSubstr("TABLE_OR_VIEW_ALREADY_EXISTS"));
  }
  EXPECT_THAT(FirstIds(catalog_->LoadTable(name_)), ElementsAre(1));
  EXPECT_THAT(catalog_->ListTables({"db"}), ElementsAre("t"));
  EXPECT_EQ(CountFiles(warehouse_ + "/db/t/data"), 1);
  EXPECT_EQ(CountFiles(warehouse_, ".avro"), 2);
  EXPECT_EQ(CountFiles(warehouse_, ".json"), 1);
}

TEST_P(EachCatalog, AReplacedTableKeepsItsHistory) {
  AppendIds(catalog_->StageReplace(name_, IdsByKind(), true).Commit(), "a", {1});
  auto replace = catalog_->StageReplace(name_, IdsByKind(), false);
  replace.Append({testing::WriteIds(replace.table(), "b", {2})});
  const iceberg::Table table = replace.Commit();
  EXPECT_THAT(FirstIds(table), ElementsAre(2));
  EXPECT_EQ(table.metadata().snapshots.size(), 2);
  EXPECT_EQ(table.metadata().current_snapshot()->parent_id, std::nullopt);
}

TEST_P(EachCatalog, AWriterDoesNotCommitToATableCreatedAgainMeanwhile) {
  const iceberg::Table old =
      AppendIds(catalog_->StageCreate(name_, IdsByKind()).Commit(), "a", {1});
  EXPECT_TRUE(catalog_->DropTable(name_, true));
  EXPECT_EQ(CountFiles(warehouse_), 0);
  EXPECT_THAT(ErrorOf([&] { AppendIds(old, "a", {2}); }), HasSubstr("dropped or renamed"));
  catalog_->StageCreate(name_, IdsByKind()).Commit();
  EXPECT_THAT(ErrorOf([&] { AppendIds(old, "a", {3}); }), HasSubstr("another table created"));
}

TEST_P(EachCatalog, ANameCannotLeaveTheWarehouse) {
  for (const TableName& name :
       {TableName{{".."}, "t"}, TableName{{"db"}, "../t"}, TableName{{"db"}, ""}}) {
    EXPECT_THAT(ErrorOf([&] { catalog_->StageCreate(name, IdsByKind()); }),
                HasSubstr("cannot name"));
  }
  const TableName quoted{{"d'b"}, "t'; --"};
  catalog_->StageCreate(quoted, IdsByKind()).Commit();
  EXPECT_THAT(catalog_->ListTables(quoted.space), ElementsAre(quoted.name));
}

TEST_P(EachCatalog, RacingProcessesEachLandEveryRowOnce) {
  constexpr int kWriters = 3;
  constexpr int kAppends = 10;
  catalog_
      ->StageCreate(name_, IdsByKind({{"commit.retry.num-retries", "200"},
                                      {"commit.retry.max-wait-ms", "10"},
                                      {"commit.manifest.min-count-to-merge", "4"},
                                      {"write.metadata.compression-codec", "gzip"}}))
      .Commit();
  for (int writer = 0; writer < kWriters; ++writer) {
    if (fork() == 0) {
      const std::string error = ErrorOf([&] {
        for (int i = 0; i < kAppends; ++i) {
          AppendIds(catalog_->LoadTable(name_), "a", {writer * kAppends + i});
        }
      });
      _exit(error == "no error" ? 0 : 1);
    }
  }
  for (int status = 0; wait(&status) > 0;) {
    EXPECT_EQ(status, 0);
  }
  std::vector<int64_t> expected(kWriters * kAppends);
  std::ranges::iota(expected, 0);
  EXPECT_EQ(FirstIds(catalog_->LoadTable(name_)), expected);
  // Attempts that lost leave nothing: a commit has one manifest, one list and one metadata file.
  EXPECT_EQ(CountFiles(warehouse_, ".avro"), 2 * expected.size());
  EXPECT_EQ(
      CountFiles(warehouse_, ".gz.metadata.json") + CountFiles(warehouse_, "v1.metadata.json"),
      expected.size() + 1);
}

TEST_F(CatalogTest, AHadoopTableIsFoundWhateverItsHintSays) {
  const auto catalog = Open("hadoop");
  AppendIds(AppendIds(catalog->StageCreate(name_, IdsByKind()).Commit(), "a", {1}), "a", {2});
  const std::string hint = warehouse_ + "/db/t/metadata/version-hint.text";
  EXPECT_EQ(storage_->ReadAll(hint), "3");
  storage_->WriteAll(warehouse_ + "/db/t/metadata/v07.metadata.json", "not a version");
  for (const char* text : {"1", "2\n", "99", "", "x"}) {
    storage_->Replace(hint, text);
    EXPECT_THAT(FirstIds(catalog->LoadTable(name_)), ElementsAre(1, 2)) << text;
  }
}

TEST_F(CatalogTest, AHadoopCommitOnADeletedVersionConflicts) {
  const iceberg::Table first =
      Open("hadoop")
          ->StageCreate(name_, IdsByKind({{"write.metadata.delete-after-commit.enabled", "true"},
                                          {"write.metadata.previous-versions-max", "1"}}))
          .Commit();
  AppendIds(AppendIds(AppendIds(first, "a", {1}), "a", {2}), "a", {3});
  EXPECT_TRUE(std::holds_alternative<iceberg::Conflict>(
      first.operations().Commit(&first.metadata(), first.metadata())));
}

TEST_F(CatalogTest, AHadoopTableCannotShareAFolderWithANamespace) {
  const auto catalog = Open("hadoop");
  catalog->StageCreate(name_, IdsByKind()).Commit();
  EXPECT_THAT(ErrorOf([&] { catalog->StageCreate({{}, "db"}, IdsByKind()); }),
              HasSubstr("holds the table t"));
}

TEST_F(CatalogTest, PurgingSparesARenamedTableInTheSameFolder) {
  const auto catalog = Open("jdbc");
  AppendIds(catalog->StageCreate(name_, IdsByKind()).Commit(), "a", {1});
  const TableName renamed{{"db"}, "u"};
  catalog->RenameTable(name_, renamed);
  const int files = CountFiles(warehouse_);
  AppendIds(catalog->StageCreate(name_, IdsByKind()).Commit(), "a", {2});
  EXPECT_THAT(ErrorOf([&] { catalog->RenameTable(name_, renamed); }), HasSubstr("ALREADY_EXISTS"));
  catalog->DropTable(name_, true);
  EXPECT_EQ(CountFiles(warehouse_), files);
  EXPECT_THAT(FirstIds(catalog->LoadTable(renamed)), ElementsAre(1));
}

TEST_F(CatalogTest, TheDefaultCatalogUsesEitherVersionOfTheJdbcSchema) {
  const auto catalog = MakeCatalog(kSessionCatalog, {}, "file://" + warehouse_, storage_);
  EXPECT_THAT(catalog->ListTables({"default"}), IsEmpty());
  catalog->CreateNamespace({"db"}, {{"location", folder_ / "elsewhere"}});
  Sqlite database(warehouse_ + "/catalog.db");
  database.Run("ALTER TABLE iceberg_tables DROP COLUMN iceberg_type");
  const iceberg::Table first = catalog->StageCreate(name_, IdsByKind()).Commit();
  const iceberg::Table second = AppendIds(first, "a", {1});
  EXPECT_THAT(second.metadata().metadata_file,
              ::testing::StartsWith(folder_ / "elsewhere/t/metadata/00001-"));
  EXPECT_THAT(database.Run("SELECT * FROM iceberg_tables"),
              ElementsAre(ElementsAre("default", "db", "t", second.metadata().metadata_file,
                                      first.metadata().metadata_file)));
}

TEST_F(CatalogTest, OtherTypesAreRefusedByNameWithoutTheirSecrets) {
  EXPECT_THAT(ErrorOf([&] { Open("nessie"); }), HasSubstr("not support catalogs of type nessie"));
  const std::string error = ErrorOf([&] {
    MakeCatalog("c",
                {{"spark.sql.catalog.c.type", "jdbc"},
                 {"spark.sql.catalog.c.warehouse", warehouse_},
                 {"spark.sql.catalog.c.uri", "jdbc:oracle:thin:u/hunter2@localhost"}},
                "", storage_);
  });
  EXPECT_THAT(error,
              ::testing::AllOf(HasSubstr("not support `jdbc:oracle`"), Not(HasSubstr("hunter2"))));
  EXPECT_EQ(MakeCatalog("other", {}, "", storage_), nullptr);
}

}  // namespace
}  // namespace calve::catalog
