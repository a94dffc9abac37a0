// Package upgradetest has only tests. They hold every later release to what an
// earlier one left with its users, which is frozen in testdata:
//
//   - stores/N has a SQLite data folder and a PostgreSQL dump, with instances that
//     wait in every kind of activity and must finish with no other file. Beside each
//     is what the release read from it, and formats.json has the versions of the
//     formats and the hashes of the migrations.
//   - bundles/N has a bundle, which must run.
//   - generated/N is a package from tutti gen, which must compile and run.
//
// Until they have been released, these commands write them again from this folder.
// The first needs TUTTI_TEST_POSTGRES and pg_dump.
//
//	go test -run TestWrite -write 1
//	go run ../../cmd/tutti build --out testdata/bundles/1/greeter.zip testdata/greeter
//	go run ../../cmd/tutti gen --package greeter --out testdata/generated/1 testdata/greeter/greeter.bpel
//
// A folder that has been released is never written again. A release that changes a
// format adds a folder under the next number.
package upgradetest
