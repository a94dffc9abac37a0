<soap:Envelope xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/">
  <soap:Body>
    <pay xmlns="urn:example:order">
      <id>A-1001</id>
    </pay>
  </soap:Body>
</soap:Envelope>
