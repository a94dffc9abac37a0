# Run with: tutti test examples/auction
scenarios:
  - name: the highest bid wins when time is up
    steps:
      - send: sell
        message: {id: clock, reserve: 100, duration: PT1M}
        as: sale
        wait: false
      - send: bid
        file: bid.xml
        expect: leader = 'paddle-7'
      - advance: 59s
      - send: bid
        message: {id: clock, bidder: paddle-9, amount: 110}
        fault: tooLow
        expect: toBeat = 120
      - pending: sale
      - await: sale
        took: 1m
        expect: [leader = 'paddle-7', amount = 120, bids = 1]

  - name: a lot with no bids stays at its reserve
    steps:
      - send: sell
        file: request.xml
        took: 5s
        expect: [amount = 100, bids = 0]
