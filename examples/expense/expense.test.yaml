# Run with: tutti test examples/expense
scenarios:
  - name: a small claim is paid at once
    steps:
      - start: expense
        file: small.json
        outcome: paid
        expect: payment = 'Ada/42.5'

  - name: a large claim waits for a manager
    steps:
      - start: expense
        file: large.json
        state: review
      - event: manager.approve
        outcome: paid

  - name: a comment does not put off the deadline
    steps:
      - start: expense
        file: large.json
      - advance: 10d
      - event: manager.comment
        data: {comment: which hotel?}
        state: review
      - advance: 4d
      - instance: expense
        outcome: lapsed
      - event: manager.approve
        error: the flow is completed

  - name: a claim that payroll refuses goes to a manager
    steps:
      - start: expense
        data:
          receipts:
            - {what: lunch, amount: 12}
        state: review
        expect: contains(comment, 'unknownPayee')
      - event: manager.reject
        outcome: rejected

  - name: a claim of nothing is rejected
    steps:
      - start: expense
        data: {employee: Ada}
        outcome: rejected
