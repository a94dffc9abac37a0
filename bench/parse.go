package main

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"

	"github.com/tutti/tutti/internal/xml/tree"
)

// parsing compares building the whole tree of the order with only tokenising it.
func (b *bench) parsing(ctx context.Context) (result, error) {
	data := []byte(b.order)
	m, err := b.medians(func() ([]float64, error) {
		ours, errOurs := loop(ctx, 1, b.duration/3, func(int) error {
			_, err := tree.Parse("", data, tree.Options{})
			return err
		})
		theirs, errTheirs := loop(ctx, 1, b.duration/3, func(int) error { return tokenise(data) })
		return []float64{ours / theirs, 1e6 / ours}, errors.Join(errOurs, errTheirs)
	})
	if err != nil {
		return result{}, err
	}
	return result{fmt.Sprintf("%.1f times as fast (%.1f µs for the order)", m[0], m[1]), m[0] / 5}, nil
}

func tokenise(data []byte) error {
	for d := xml.NewDecoder(bytes.NewReader(data)); ; {
		if _, err := d.Token(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
