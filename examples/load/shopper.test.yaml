# Run with: tutti test examples/load. It tries the script before any load goes to a real shop.
mocks:
  - call: shop.login
    reply: hello
  - call: shop.browse
    reply: {id: "${.}", price: "${. * 10}"}
scenarios:
  - name: a visit buys the last of three items
    mocks:
      - call: shop.buy
        reply: {account: account-01, total: "${. * 10}"}
    steps:
      - send: visit
        message: {account: account-01}
      - advance: 300ms
      - calls: workbench.metric
        expect: value = 30
      - instance: Shopper
        status: completed

  - name: a visit ends quietly if the item is sold out
    mocks:
      - call: shop.buy
        fault: soldOut
        reply: 3
    steps:
      - send: visit
        message: {account: account-01}
      - advance: 1s
      - calls: workbench.verdict
        count: 0
      - instance: Shopper
        status: completed
