package value_test

import (
	"fmt"

	"github.com/tutti/tutti/value"
)

func ExampleBuild() {
	name := func(local string) value.Name { return value.Name{Space: "urn:shop", Local: local} }
	order := value.Build(name("order"), func(b *value.Builder) {
		b.Attr(value.Name{Local: "rush"}, "true")
		b.Child(name("item"), func(b *value.Builder) { b.Leaf(name("label"), "nuts & bolts") })
	})
	fmt.Println(order)
	fmt.Println(order.Child(name("item")).Child(name("label")).Text())
	// Output:
	// <order xmlns="urn:shop" rush="true"><item><label>nuts &amp; bolts</label></item></order>
	// nuts & bolts
}

func ExampleParse() {
	prices, err := value.Parse([]byte(`<prices><price>0.10</price><price>ten</price></prices>`))
	if err != nil {
		return
	}
	for price := range prices.Children() {
		d, err := value.ParseDecimal(price.Text())
		fmt.Println(d.Rat(), err)
	}
	// Output:
	// 1/10 <nil>
	// 0/1 invalid value "ten": expected a decimal number
}
