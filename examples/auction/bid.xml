<soap:Envelope xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/">
  <soap:Body>
    <bid xmlns="urn:example:auction">
      <id>clock</id>
      <bidder>paddle-7</bidder>
      <amount>120</amount>
    </bid>
  </soap:Body>
</soap:Envelope>
