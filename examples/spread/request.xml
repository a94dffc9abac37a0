<soap:Envelope xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/">
  <soap:Body>
    <count xmlns="urn:example:spread">1000</count>
  </soap:Body>
</soap:Envelope>
