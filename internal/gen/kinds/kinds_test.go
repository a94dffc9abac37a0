package kinds_test

//go:generate go run ../../../cmd/tutti gen --package kinds --out . ../testdata/kinds.bpel

import (
	"context"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/internal/gen/kinds"
	"github.com/tutti/tutti/tuttitest"
	"github.com/tutti/tutti/value"
)

type mirror struct{}

func (mirror) Echo(_ context.Context, all *kinds.All) (*kinds.All, error) { return all, nil }

func (mirror) Split(_ context.Context, pair *kinds.Pair) (*kinds.Pair, error) {
	if pair.Price.Value.Float64() > 100 {
		return nil, &kinds.TooDearFault{Detail: *pair}
	}
	return &kinds.Pair{N: pair.N / 2, Price: pair.Price}, nil
}

func (mirror) Quote(_ context.Context, count *int32) (*kinds.Cost, error) {
	switch {
	case count == nil:
		return nil, nil
	case *count == 0:
		return nil, &kinds.UnsoldFault{}
	case *count < 0:
		return nil, &kinds.UnpaidFault{Detail: kinds.Bill{Count: count}}
	}
	return &kinds.Cost{Total: value.DecimalOf(float64(*count))}, nil
}

func client(t *testing.T) *kinds.KindsClient {
	return kinds.NewKindsClient(tuttitest.New(t, tutti.WithProcesses(kinds.Program()), tutti.WithBinding(kinds.BindPartner(mirror{}))).Engine)
}

func name(local string) value.Name { return value.Name{Space: "urn:kinds", Local: local} }

func xml(all *kinds.All) string { return value.Build(name("all"), all.Encode).String() }

func TestEveryKindIsValidAndComesBack(t *testing.T) {
	sent := &kinds.All{
		TypeAttr: new(int32(-1)), Type: kinds.ColourDarkRed, Encode2: true, OrderID: math.MaxUint64, OrderID2: new(int8(-128)),
		Größe: []float64{1e21, math.Inf(-1)}, When: time.Date(2030, 1, 2, 3, 4, 5, 6000, time.UTC), Day: new("2030-01-02"),
		Blob: []byte{0, 255}, Hex: []byte{10}, Name: value.Name{Space: "urn:other", Local: "n"},
		Price: kinds.Money{Currency: "<&>", Value: "0.10000000000000000000001"},
		Shape: kinds.Shape{Label: " a\r\n", XSIType: name("circle"), Any: []*value.Element{value.Leaf(name("radius"), "2")}},
		Tree:  kinds.Tree{Left: &kinds.Tree{Leaf: []kinds.Tree{{}, {}}}}, Dog: new("Rex"), Card: new(""),
		Steps: kinds.AllSteps{Content: []kinds.AllStepsContent{{Down: new(int32(1))}, {Up: new(int32(2))}, {Down: new(int32(3))}}},
		Prose: value.Build(name("prose"), func(b *value.Builder) { b.Text("so "); b.Leaf(name("b"), "bold") }),
		Any:   []*value.Element{value.Leaf(value.Name{Space: "urn:other", Local: "extra"}, "x")},

		AnyAttr: []value.Attr{{Name: value.Name{Local: "extra"}, Value: "y"}},
	}
	got, err := client(t).Echo(t.Context(), sent)
	if err != nil || xml(got) != xml(sent) {
		t.Fatalf("got %v; sent %s", err, xml(sent))
	}
	// It comes back the same through XML text too.
	var parsed kinds.All
	e, err := value.Parse([]byte(xml(sent)))
	if err := errors.Join(err, parsed.Decode(e)); err != nil || parsed.Prose.Text() != "so bold" {
		t.Fatal(err)
	}
	if parsed.Prose, parsed.Any, parsed.Shape.Any = sent.Prose, sent.Any, sent.Shape.Any; !reflect.DeepEqual(&parsed, sent) {
		t.Errorf("\n got %+v\nwant %+v", &parsed, sent)
	}
}

func TestPartsFaultsAndOneWay(t *testing.T) {
	c := client(t)
	if got, err := c.Split(t.Context(), &kinds.Pair{N: 8, Price: kinds.Money{Value: "1"}}); err != nil || got.N != 4 {
		t.Errorf("got %v, %v", got, err)
	}
	_, err := c.Split(t.Context(), &kinds.Pair{N: 8, Price: kinds.Money{Value: "101"}})
	if fault, ok := errors.AsType[*kinds.TooDearFault](err); !ok || fault.Detail.Price.Value != "101" {
		t.Errorf("got %v", err)
	}
	if err := c.Func(t.Context()); err != nil {
		t.Error(err)
	}
	if _, err := c.Split(t.Context(), nil); err == nil {
		t.Error("a nil request was sent")
	}
}

func TestDecodeNamesWhatDoesNotFit(t *testing.T) {
	for content, want := range map[string]string{
		"<order_id>128</order_id>":        `order_id: invalid value "128": expected an integer that fits in int8`,
		"<tree><left><up/></left></tree>": "tree: left: the schema has no element {urn:kinds}up here",
	} {
		e, _ := value.Parse([]byte(`<all xmlns="urn:kinds">` + content + `</all>`))
		if err := new(kinds.All).Decode(e); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
}

func decode[T any, P interface {
	*T
	Decode(*value.Element) error
}](t *testing.T, attributes, content string) *T {
	t.Helper()
	e, err := value.Parse([]byte(`<e xmlns="urn:kinds" xmlns:i="http://www.w3.org/2001/XMLSchema-instance" ` + attributes + `>` + content + `</e>`))
	if err != nil {
		t.Fatal(err)
	}
	v := new(T)
	if err := P(v).Decode(e); err != nil {
		t.Fatal(err)
	}
	return v
}

func TestDecodeAppliesDefaults(t *testing.T) {
	for _, c := range []struct {
		attributes, content string
		want                kinds.Presets
	}{
		{``, ``, kinds.Presets{On: new(true)}},
		{`on="0"`, `<n>0</n><name>m</name>`, kinds.Presets{On: new(false), N: new(int32(0)), Name: new(name("m"))}},
		{`xmlns:k="urn:other"`, `<n/><colour/><name/><price currency="EUR"/><code/>`, kinds.Presets{
			On: new(true), N: new(int32(7)), Colour: []kinds.Colour{kinds.ColourDarkRed}, Name: new(name("n")),
			Price: &kinds.Money{Currency: "EUR", Value: "1.5"}, Code: &kinds.Code{By: new(name("us")), Value: name("c")},
		}},
	} {
		if got := decode[kinds.Presets](t, c.attributes, c.content); !reflect.DeepEqual(*got, c.want) {
			t.Errorf("%s:\n got %+v\nwant %+v", c.content, *got, c.want)
		}
	}
	if got := decode[kinds.Weight](t, "", ""); !reflect.DeepEqual(*got, kinds.Weight{Unit: new("kg"), Value: 3}) {
		t.Errorf("got %+v", got)
	}
}

func TestNilIsNotAbsence(t *testing.T) {
	got := decode[kinds.Presets](t, "", `<n i:nil="true"/>`)
	if !reflect.DeepEqual(*got, kinds.Presets{On: new(true), NNil: true}) {
		t.Errorf("got %+v", got)
	}
	if e := value.Build(name("e"), got.Encode); e.Count(name("n")) != 1 || !e.Child(name("n")).IsNil() || e.Child(name("price")) != nil {
		t.Errorf("wrote %s", e)
	}
}

func TestAPartMayBeNil(t *testing.T) {
	e := tuttitest.New(t, tutti.WithProcesses(kinds.Program()), tutti.WithBinding(kinds.BindPartner(mirror{})))
	c := kinds.NewKindsClient(e.Engine)
	reply, err := e.Call(t.Context(), "Kinds", "quote", value.NewMessage(value.Nil(name("count"))))
	if err != nil || !reply.Parts[0].IsNil() {
		t.Fatalf("got %v, %v", reply, err)
	}
	if got, err := c.Quote(t.Context(), nil); got != nil || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := c.Quote(t.Context(), new(int32(2))); err != nil || got.Total != "2" {
		t.Errorf("got %v, %v", got, err)
	}
	_, err = c.Quote(t.Context(), new(int32(0)))
	if fault, ok := errors.AsType[*kinds.UnsoldFault](err); !ok || fault.Detail != nil {
		t.Errorf("got %#v", err)
	}
	_, err = c.Quote(t.Context(), new(int32(-1)))
	if fault, ok := errors.AsType[*kinds.UnpaidFault](err); !ok || !reflect.DeepEqual(fault.Detail, kinds.Bill{Count: new(int32(-1))}) {
		t.Errorf("got %#v", err)
	}
}
