<soap:Envelope xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/">
  <soap:Body>
    <track xmlns="urn:example:order">
      <id>A-1001</id>
    </track>
  </soap:Body>
</soap:Envelope>
