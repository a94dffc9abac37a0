package tree_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tutti/tutti/internal/pack"
	"github.com/tutti/tutti/internal/xml/tree"
)

func encode(n *tree.Node) []byte {
	var e tree.Encoder
	e.Node(n)
	return e.Buf
}

func stored(t rapid.TB, n *tree.Node) *tree.Node {
	t.Helper()
	d := tree.Decoder{Reader: pack.NewReader(encode(n))}
	n = d.Node()
	if d.Err() != nil || d.More() {
		t.Fatalf("decoding: error %v, bytes left %v", d.Err(), d.More())
	}
	return n
}

// chunks stores each piece once, knowing it by its identity.
type chunks struct {
	data    [][]byte
	ids     map[tree.Piece]uint64
	written int
}

func (c *chunks) detach(p tree.Piece) uint64 {
	if _, ok := c.ids[p]; !ok {
		e := tree.Encoder{Detach: c.detach}
		e.Piece(p)
		c.ids[p] = uint64(len(c.data))
		c.data, c.written = append(c.data, e.Buf), c.written+len(e.Buf)
	}
	return c.ids[p]
}

func (c *chunks) attach(id uint64) (tree.Piece, error) {
	d := tree.Decoder{Reader: pack.NewReader(c.data[id]), Attach: c.attach}
	p := d.Piece()
	c.ids[p] = id
	return p, d.Err()
}

func item(i int) *tree.Node {
	return element("item", tree.NewText(fmt.Sprintf("%0100d", i)))
}

func TestAppendLoopWritesLinearly(t *testing.T) {
	written := func(n int) int {
		c, list := &chunks{ids: map[tree.Piece]uint64{}}, element("list")
		for i := range n {
			list = list.Splice(i, i, item(i))
			c.detach(list)
		}
		return c.written
	}
	if small, large := written(500), written(5000); large > 12*small || large > 5000*4096 {
		t.Errorf("500 appends wrote %d bytes, and 5,000 wrote %d", small, large)
	}
}

func TestDecodedRopeKeepsItsPieces(t *testing.T) {
	list := element("list")
	for i := range 3000 {
		list = list.Splice(i, i, item(i))
	}
	c := &chunks{ids: map[tree.Piece]uint64{}}
	id := c.detach(list)
	whole := c.written

	c.ids, c.written = map[tree.Piece]uint64{}, 0
	p, err := c.attach(id)
	if err != nil || !tree.Equal(p.(*tree.Node), list) {
		t.Fatalf("the list did not come back: %v", err)
	}
	c.detach(p.(*tree.Node).Splice(1500, 1501, item(0)))
	if c.written > whole/50 {
		t.Errorf("changing one item wrote %d bytes of %d", c.written, whole)
	}
}

func TestOnlyHeavyNodesAreDetached(t *testing.T) {
	heavy, lost := tree.NewText(strings.Repeat("x", 2048)), errors.New("lost")
	e := tree.Encoder{Detach: func(tree.Piece) uint64 { return 9 }}
	e.Node(item(1))
	e.Node(heavy)
	e.Node(heavy)
	d := tree.Decoder{Reader: pack.NewReader(e.Buf), Attach: func(uint64) (tree.Piece, error) { return heavy, nil }}
	if !tree.Equal(d.Node(), item(1)) || d.Node() != heavy || len(e.Buf) > 200 {
		t.Errorf("wrote %d bytes, and read them with error %v", len(e.Buf), d.Err())
	}
	d.Attach = func(uint64) (tree.Piece, error) { return nil, lost }
	if n := d.Node(); n != nil || !errors.Is(d.Err(), lost) {
		t.Errorf("a lost piece gave %v, %v", n, d.Err())
	}
}

func TestNamespacesAreWrittenOnce(t *testing.T) {
	n := root(t, `<a xmlns="urn:once">`+repeat(5, "<b#/>")+"</a>")
	var e tree.Encoder
	for range 2 {
		e.Reset()
		e.Name(n.Name())
		e.Node(n)
		d := tree.Decoder{Reader: pack.NewReader(e.Buf)}
		if d.Name() != n.Name() || !tree.Equal(d.Node(), n) || bytes.Count(e.Buf, []byte("urn:once")) != 1 {
			t.Errorf("wrote %q, and read it with error %v", e.Buf, d.Err())
		}
	}
}

// everyForm returns a tree that uses each part of the stored format but ids.
func everyForm(t rapid.TB) *tree.Node {
	d := parse(t, `<?p d?><a xmlns:q="Q" q:k="v">t<!--c--><q:b xmlns="D"><c/></q:b></a>`, tree.Options{LazyDepth: 2})
	list := root(t, "<l>"+repeat(65, "<i/>")+"</l>").Splice(1, 64)
	return d.Node.Splice(2, 2, list)
}

func TestStoredFormatDoesNotChange(t *testing.T) {
	const golden = "000003050000a0a170a0a164010001a161a0010001a17100a15101020002a16ba171a176000303a17404a163010002a1" +
		"62a171010101a000a14400020002a43c632f3e010001a16ca00000000112021101010001a169a00000000000110101060000000000"
	if got := hex.EncodeToString(encode(everyForm(t))); got != golden {
		t.Errorf("stored data would no longer be read:\n got %s\nwant %s", got, golden)
	}
}

func TestEveryTruncationFails(t *testing.T) {
	data := encode(everyForm(t))
	for n := range data {
		if d := (tree.Decoder{Reader: pack.NewReader(data[:n])}); d.Node() != nil || d.Err() == nil {
			t.Errorf("%d of %d bytes gave no error", n, len(data))
		}
	}
}

func TestDecoderBoundsNesting(t *testing.T) {
	d := tree.Decoder{Reader: pack.NewReader(bytes.Repeat([]byte{18, 1}, 300_000))}
	if d.Piece() != nil || !strings.Contains(fmt.Sprint(d.Err()), "limit") {
		t.Errorf("got %v", d.Err())
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(encode(everyForm(f)))
	f.Fuzz(func(t *testing.T, data []byte) {
		d := tree.Decoder{Reader: pack.NewReader(data)}
		n := d.Node()
		if (n == nil) != (d.Err() != nil) {
			t.Fatalf("got node %v with error %v", n, d.Err())
		}
		if n == nil {
			return
		}
		if again := stored(t, n); dump(again) != dump(n) || again.String() != n.String() {
			t.Fatalf("%s was stored as %s", n, again)
		}
		if n.Len() > 0 {
			stored(t, n.Splice(0, 1))
		}
	})
}
