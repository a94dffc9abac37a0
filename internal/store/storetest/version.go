package storetest

import "github.com/tutti/tutti/internal/store"

func testArrange(f *fixture) {
	version := func(d store.Deployment) store.Version {
		return store.Version{ID: d.ID, Process: d.Process, Name: d.Name, Hash: d.Hash}
	}
	want := func(what string, versions ...store.Version) {
		f.t.Helper()
		got, err := f.other.Versions(f.t.Context())
		f.check(err)
		equal(f, what, got, versions)
	}
	v1, v2, other := version(f.deployment), version(f.deploy(f.deployment.Name, "v2")), version(f.deploy("{urn:test}Q", "v1"))
	want("versions that are only stored", v1, v2, other)

	for _, v := range []*store.Version{&v1, &other} {
		v.Standing, v.Unit, v.Named, v.Deployed, v.Changed = store.Current, "shop", true, at(1), at(1)
	}
	f.check(f.Arrange(f.t.Context(), []store.Version{v1, other}))
	want("two processes deployed", v1, v2, other)

	v2.Standing, v2.Deployed, v2.Changed = store.Current, at(2), at(2)
	f.check(f.Arrange(f.t.Context(), []store.Version{v2}))
	v1.Standing, v1.Changed = store.Retired, at(2)
	want("one version replaced", v1, v2, other)

	v2.Named = true
	f.check(f.Arrange(f.t.Context(), []store.Version{v2}))
	v1.Named = false
	want("another version named", v1, v2, other)
}
