# Run with: tutti test examples/spread. A test has no hosts, so every branch runs at home.
scenarios:
  - name: the three sums are those of 1 to 10
    steps:
      - send: add
        message: 10
        expect: . = 'all 55 [], odd 25 [], even 30 []'
