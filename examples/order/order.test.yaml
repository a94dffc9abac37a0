# Run with: tutti test examples/order
scenarios:
  - name: an order is placed, tracked and paid
    steps:
      - send: place
        file: request.xml
        expect: state = 'awaiting payment'
      - advance: 13d
      - send: track
        message: {id: A-1001}
        expect: history = 'placed; reserve 12 x hinge; book 12 x hinge'
      - send: pay
        message: {id: A-1001}
        expect: state = 'paid'
      - instance: Order
        status: completed
        not_ran: [release, unbook]

  - name: an unpaid order is undone after 14 days, last thing first
    steps:
      - send: place
        message: {id: A-2, item: hinge, quantity: 1}
      - advance: 13d23h59m
      - calls: warehouse.perform
        count: 2
      - advance: 1m
      - calls: warehouse.perform
        count: 4
        expect:
          - $calls[3]/action = 'unbook'
          - $calls[4]/action = 'release'
      - instance: Order
        status: completed

  - name: a cancelled order says what was undone
    mocks:
      - call: warehouse.perform
        reply: {text: "${action}"}
        after: 2s
    steps:
      - send: place
        message: {id: A-3, item: hinge, quantity: 1}
        took: 4s
      - send: cancel
        message: {id: "${id}"}
        expect:
          - state = 'cancelled'
          - history = 'placed; reserve; book; unbook; release'

  - name: unicorns are sold out
    steps:
      - send: place
        message: {id: A-4, item: unicorn, quantity: 1}
        expect: state = 'sold out'

  - name: a warehouse that is down fails the order
    mocks:
      - call: warehouse.perform
        fail: connection refused
    steps:
      - send: place
        file: request.xml
        fault: partnerFailure
