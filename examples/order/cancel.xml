<soap:Envelope xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/">
  <soap:Body>
    <cancel xmlns="urn:example:order">
      <id>A-1001</id>
    </cancel>
  </soap:Body>
</soap:Envelope>
