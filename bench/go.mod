module github.com/tutti/tutti/bench

go 1.26.0
