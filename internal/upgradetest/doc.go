// Package upgradetest has only tests. Each folder in its testdata/stores is a data
// folder with instances that wait in every kind of activity, and every later release
// must finish them with no other file.
//
// Until a stored format has been released, this writes its folder again:
//
//	go test ./internal/upgradetest -write 1
//
// A folder that has been released is never written again. A release that changes a
// stored format adds a folder under the next number.
package upgradetest
