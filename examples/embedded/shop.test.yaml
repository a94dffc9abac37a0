# Run with: go run ./examples/embedded test examples/embedded
deploy: shop/program.zip
scenarios:
  - name: the two reservations are added up
    mocks:
      - call: stock.reserve
        reply: {id: "${id}", total: 20}
        times: 1
      - call: stock.reserve
        reply: {id: "${id}", total: "${sum(item/price)}"}
    steps:
      - send: place
        message:
          id: A-1
          customer: Ada
          item:
            - {sku: H-1, label: hinge, price: 10.5}
            - {sku: H-2, label: handle, price: 12}
        expect: [id = 'A-1', total = 42.5]
