# Run with: tutti test examples/joins
scenarios:
  - name: an order that is paid and packed is shipped
    steps:
      - send: dispatch
        file: request.xml
        took: 100ms
        expect: status = 'shipped'

  - name: an unpaid order is held once it is packed
    steps:
      - send: dispatch
        message: {amount: 5000, packing: PT0.5S, country: NL}
        took: 500ms
        expect: status = 'unpaid'

  - name: slow packing times the join out
    steps:
      - send: dispatch
        message: {amount: 120, packing: P3D, country: NL}
        took: 1s
        expect: status = 'delayed'

  - name: a country with no carrier takes the fault link
    steps:
      - send: dispatch
        message: {amount: 120, packing: PT0S, country: AQ}
        expect: status = 'undeliverable'
      - instance: Dispatch
        status: completed
